"""Sets how sure search is, so that tests of what follows do not depend on its fitted weights."""

from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import pytest

from shared import search


@contextmanager
def amend_search(amend=lambda found: found):
    """Runs the real search and amends what it found. Gives the list of its queries."""
    real, queries = search.search, []

    async def amended(services, request, *arguments, **options):
        queries.append(request.query)
        return amend(await real(services, request, *arguments, **options))

    with patch.object(search, "search", amended):
        yield queries


@pytest.fixture
def unsure():
    with amend_search(lambda found: replace(found, confidence=0.2, answer=[])):
        yield
