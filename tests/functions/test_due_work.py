"""A scheduler that asks wakes a function for every kind of work, and for nothing else."""

import pytest

from functions.admin import ai_status
from infra.crons import CRONS
from tests import desk

_NAMES = [cron.function for cron in CRONS]


@pytest.fixture
async def tick(services, clock, cron):
    """Moves the clock on, runs what is due as pg_cron would, and returns the names."""

    async def run(**later):
        clock.advance(**later)
        ask = "select helpdesk.cron_is_due(%s, %s)"
        due = [name for name in _NAMES if await services.db.value(ask, (name, services.now()))]
        for name in due:
            assert "failed_jobs" not in (await cron(name))["result"]
        return due

    clock.set("2027-01-03T01:00:00+05:30")  # A Sunday.
    assert await run() == ["backfill", "summarize", "maintain"]
    return run


async def test_an_idle_desk_wakes_for_a_finished_day_and_for_monday_and_is_not_late(tick, services):
    woken = {hour: due for hour in range(2, 48) if (due := await tick(hours=1))}
    assert woken == {25: ["maintain"], 32: ["maintain"]}
    runs = (await ai_status.ai_status(services)).crons
    assert [(services.now() - run.seen_at).total_seconds() < 60 for run in runs] == [True] * 3


async def test_new_passages_are_embedded_at_once_and_then_get_questions(gemini, articles, tick, services):
    await tick(hours=1)
    await services.db.run("update helpdesk.vectors set model = '', embedding = null")
    assert "backfill" in await tick(minutes=5)
    await services.db.run("update helpdesk.passages set questions = ''")
    assert "backfill" not in await tick(hours=7)
    await services.db.run("update helpdesk.passages set questions = null")
    assert "backfill" in await tick(minutes=5)


async def test_staff_are_reminded_on_time_with_no_run_before(tick, paid, escalate, services):
    await escalate(paid)
    await tick(minutes=1)
    patience = services.desk.limits.remind_after_minutes
    await tick(minutes=patience - 6)
    assert await tick(minutes=4) == []
    assert await tick(minutes=2) == ["maintain"]
    assert await services.db.value("select reminded_at from helpdesk.escalations")


async def test_gaps_summaries_and_retention_each_wake_their_function(gemini, tick, paid, services):
    await paid.ask("Who repairs violins?")
    assert await tick(hours=1) == ["maintain"]
    await tick(hours=1)
    assert await tick(hours=1) == []
    await services.db.run("update helpdesk.conversations set deletes_at = %s", [services.now()])
    assert await tick(hours=1) == ["maintain"]
    await services.db.run("update helpdesk.conversations set message_count = 11")
    assert await tick(hours=1) == ["summarize"]


async def test_a_queued_whatsapp_message_is_tried_at_the_next_tick(tick, paid, services):
    await services.db.run(
        """with chat as (insert into helpdesk.whatsapp_chats (member_id, number, wrote_at)
                         values (%(member)s, '919000000001', %(now)s) returning id)
           insert into helpdesk.whatsapp_outbox (chat_id, key, content, queued_at)
           select id, 'a', '{"text": "Hello"}', %(now)s from chat""",
        {"member": paid.id, "now": services.now()},
    )
    assert await tick(minutes=5) == ["maintain"]


async def test_new_settings_that_one_function_sees_wake_the_others_once(tick, cron, services):
    services.settings = services.settings.model_copy(update={"helpdesk_embeddings": "openai"})
    await cron("maintain")
    assert await tick(minutes=5) == ["backfill", "summarize"]
    assert await tick(minutes=5) == []


async def test_a_call_if_due_does_nothing_until_there_is_work(tick, client, clock, limits):
    async def works():
        reply = await desk.Person(client, None, desk.CRON_SECRET).get("/cron/maintain?if_due=true")
        return bool(reply.json()["result"])

    assert not await works()
    limits(retention_months=3)
    assert (await works(), await works()) == (True, False)
    clock.advance(days=1)
    assert await works()
