"""Keeps the hour, the machine's speed and the order of the tests from deciding a result."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from shared.core import desk

_LONGEST_TEST = timedelta(minutes=1)
# How long the desk gives a server before it counts it as down. A test of that sets its own.
_DEADLINES = (
    "shared.core.database.PROMPT_SECONDS",
    "shared.core.database._CONNECT_SECONDS",
    "shared.core.redis._TIMEOUT_SECONDS",
    "functions.admin.learning.gaps._CATCH_UP_SECONDS",
)


@pytest.fixture(scope="session", autouse=True)
def the_same_examples():
    """Even when derandomized, Hypothesis draws on the constants of whichever modules are loaded by then."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", Constants)
        yield


@pytest.fixture(scope="session", autouse=True)
def time_for_a_busy_machine():
    with pytest.MonkeyPatch.context() as patch:
        for name in _DEADLINES:
            patch.setattr(name, 30)
        yield


@pytest.fixture(scope="session")
def time_zones():
    """Those of the sample desks, and the browser's, which is the machine's."""
    return [None, *(desk.load(name).time_zone for name in ("bma", "civic", "concierge"))]


@pytest.fixture(autouse=True)
def within_one_day(time_zones):
    """Quotas and caches start afresh at midnight, so a test that would run into it begins after it."""
    now = datetime.now(UTC)
    if any(now.astimezone(zone).day != (now + _LONGEST_TEST).astimezone(zone).day for zone in time_zones):
        time.sleep(_LONGEST_TEST.total_seconds())
