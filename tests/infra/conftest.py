import asyncio

import pytest

from infra.cli import main
from shared.core.settings import Settings


@pytest.fixture
def helpdesk(environment, monkeypatch, capsys):
    """Runs a command on the desk under test, and gives its status and output."""
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)

    async def run(*words, **variables):
        with monkeypatch.context() as patch:
            for name, value in (environment | variables).items():
                patch.setenv(name, value)
            status = await asyncio.to_thread(main, list(map(str, words)))
        return status, "".join(capsys.readouterr())

    return run
