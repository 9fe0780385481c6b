"""A server that has gone silent is an outage. A process that is itself slow is not."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from shared import database
from shared import services as services_module
from shared.ai import tiers
from shared.database import Database
from shared.errors import DatabaseDown
from tests.stand_ins.gemini import HANG

pytestmark = pytest.mark.usefixtures("articles")


@pytest.fixture
def silent(database_url, monkeypatch):
    """Within the block, no statement that touches the table gets a reply."""

    @asynccontextmanager
    async def on(table, patience=0.3):
        other = Database(database_url)
        with monkeypatch.context() as patch:
            patch.setattr(database, "PROMPT_SECONDS", patience)
            async with other.transaction() as connection:
                await connection.execute(f"lock helpdesk.{table}")
                yield
        await other.close()

    return on


@pytest.mark.parametrize("table", ["turns", "passages"])
async def test_silence_at_any_step_of_a_turn_gives_the_contacts(paid, silent, table):
    await paid.start()
    async with silent(table):
        reply = await paid.ask("How much is membership?")
    assert (reply["tier"], reply["saved"]) == (3, False)


async def test_silence_refuses_a_members_other_requests(paid, silent):
    async with silent("conversations"):
        response = await paid.get("/chat/conversations")
    assert (response.status_code, bool(response.json()["contacts"])) == (503, True)


async def test_those_queueing_for_a_connection_do_not_each_wait_out_the_silence(services, silent):
    async def read():
        with database.patience(0.3), pytest.raises(DatabaseDown) as raised:
            await services.db.all("select from helpdesk.turns")
        return raised.value.__cause__ is not None

    async with silent("turns"):
        reached_the_server = await asyncio.gather(*(read() for _ in range(3 * database.MAX_CONNECTIONS)))
    assert sum(reached_the_server) == database.MAX_CONNECTIONS


async def test_staff_may_wait_for_a_long_statement(admin, silent):
    async with silent("articles"):
        listing = asyncio.create_task(admin.get("/admin/articles"))
        await asyncio.sleep(0.6)
    assert (await listing).status_code == 200


async def test_a_busy_process_does_not_blame_postgres(services):
    await services.db.value("select 1")
    asyncio.get_running_loop().call_later(0.01, time.sleep, 0.5)
    with database.patience(0.3):
        assert await services.db.value("select 1 from pg_sleep(0.05)") == 1


@pytest.mark.settings(AI_DEADLINE_SEC="1.5")
async def test_a_new_instance_that_loads_slowly_does_not_blame_gemini(gemini, services, paid, monkeypatch):
    await services.close()
    vars(services).pop("embedder", None)
    load = services_module._import_gemini
    monkeypatch.setattr(services_module, "_import_gemini", lambda: time.sleep(1.5) or load())
    assert (await paid.ask("How much is membership?"))["tier"] == 1


@pytest.mark.settings(AI_DEADLINE_SEC="1")
async def test_time_lost_before_the_model_is_called_is_no_outage(gemini, services, paid, silent):
    await paid.start()
    gemini.usually = HANG
    async with silent("turns", patience=10):
        asking = asyncio.create_task(paid.ask("How much is membership?"))
        await asyncio.sleep(0.7)
    assert (await asking)["quoted"]
    assert (await tiers.read(services, "generation")).failures == 0


@pytest.mark.settings(AI_DEADLINE_SEC="1.5")
async def test_one_slow_reply_among_prompt_ones_is_no_outage(gemini, services, free, paid):
    gemini.script = [HANG]  # For whichever comes first.
    replies = await asyncio.gather(free.ask("How much is membership?"), paid.ask("When is the office open?"))
    assert sorted(reply["tier"] for reply in replies) == [1, 2]
    assert (await tiers.read(services, "generation")).failures == 0
