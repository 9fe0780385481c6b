"""A server that has gone silent is an outage. A process that is itself slow is not."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from functions.admin.ai_status import ai_status
from shared import services as services_module
from shared.ai import timeouts
from shared.core import database
from shared.core.database import Database
from shared.core.errors import DatabaseDown
from shared.turn import writing
from tests.stand_ins.gemini import HANG, Act, says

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


@pytest.mark.settings(AI_DEADLINE_SEC="2")
async def test_each_call_has_the_whole_deadline_however_late_it_is_made(gemini, paid, silent):
    await paid.start()
    gemini.script = [Act(says("It is ₹600 a year.").reply, delay=1), Act(delay=1)]
    async with silent("turns", patience=10):
        asking = asyncio.create_task(paid.ask("How much is membership?"))
        await asyncio.sleep(1)
    assert (await asking)["tier"] == 1


async def test_a_turn_that_runs_out_of_time_blames_no_model(gemini, services, paid, monkeypatch):
    monkeypatch.setattr(writing, "_LONGEST_SECONDS", 0.5)
    gemini.usually = HANG
    assert (await paid.ask("How much is membership?"))["quoted"]
    assert [model.failures for model in (await ai_status(services)).models] == [0, 0, 0]


async def test_a_busy_process_does_not_blame_the_model():
    async def reply():
        await asyncio.sleep(0.02)
        return await asyncio.sleep(0.02, "in time")

    asyncio.get_running_loop().call_later(0.01, time.sleep, 0.5)
    assert await timeouts.at_most(0.3, reply()) == "in time"
