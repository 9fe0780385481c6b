"""Work that overlaps waits its turn, and none of it fails."""

import asyncio

import pytest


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


async def test_a_statement_that_loses_a_deadlock_runs_again(services):
    async with services.db.transaction() as other:
        await other.execute("set local deadlock_timeout = '1min'; select pg_advisory_xact_lock(2)")
        loser = asyncio.create_task(
            services.db.value("select 'done', pg_advisory_xact_lock(1), pg_advisory_xact_lock(2)")
        )
        await until_one_waits(services)
        await other.execute("select pg_advisory_xact_lock(1)")
    assert await loser == "done"
