"""Work that overlaps waits its turn, and none of it fails."""

import asyncio
import threading

import pytest

from tests.desk import until
from tests.stand_ins.gemini import Act


async def until_one_waits(services):
    waiting = "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
    async with asyncio.timeout(10):
        while not await services.db.value(waiting):  # noqa: ASYNC110 - Postgres sends no word of it
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("path", ["/chat/message", "/chat/escalate"])
async def test_erasing_a_member_does_not_deadlock_with_their_request(services, paid, path):
    body = {"conversation_id": await paid.start(), "message": "hello"}
    async with services.db.transaction() as erasing:
        await erasing.execute("select from helpdesk.members where id = %s for update", (paid.id,))
        request = asyncio.create_task(paid.post(path, body))
        await until_one_waits(services)
        await erasing.execute("select from helpdesk.conversations for update nowait")
        await erasing.execute("delete from helpdesk.members where id = %s", (paid.id,))
    assert (await request).status_code == 404


async def test_deleting_does_not_deadlock_with_an_emergency_that_the_model_saw(
    gemini, articles, services, free
):
    gemini.script = [Act({"classification": "urgent"}, hold=(hold := threading.Event()))]
    turn = asyncio.create_task(free.send("How much is membership?"))
    await until(lambda: gemini.generations)
    async with services.db.transaction() as deleting:
        await deleting.execute("select from helpdesk.conversations for update")
        hold.set()
        await until_one_waits(services)
        await deleting.execute("select from helpdesk.messages for update nowait")
        await deleting.execute("delete from helpdesk.conversations")
    assert (await turn).status_code == 404


async def test_a_statement_that_loses_a_deadlock_runs_again(services):
    async with services.db.transaction() as other:
        await other.execute("set local deadlock_timeout = '1min'; select pg_advisory_xact_lock(2)")
        loser = asyncio.create_task(
            services.db.value("select 'done', pg_advisory_xact_lock(1), pg_advisory_xact_lock(2)")
        )
        await until_one_waits(services)
        await other.execute("select pg_advisory_xact_lock(1)")
    assert await loser == "done"
