import asyncio

import pytest

from shared.conversations.handover import notify
from shared.knowledge import store
from tests.conftest import ARTICLES
from tests.stand_ins.gemini import Act

FEES = "How much is membership?"


@pytest.mark.parametrize("name", ["backfill", "summarize", "maintain", "ingest"])
async def test_a_cron_needs_its_secret_and_with_none_set_refuses_everybody(
    services, client, admin, cron, name
):
    assert "failed_jobs" not in (await cron(name))["result"]
    assert (await admin.get(f"/cron/{name}")).status_code == 401
    services.settings = services.settings.model_copy(update={"cron_secret": ""})
    for header in ("", "Bearer ", "Bearer cron-secret"):
        assert (await client.get(f"/cron/{name}", headers={"Authorization": header})).status_code == 401


async def test_backfill_embeds_what_was_stored_during_an_outage(gemini, services, cron):
    gemini.embedding_usually = Act(status=403)
    await store.save(services, ARTICLES)
    assert (await cron("backfill"))["result"]["backlog"] > 0
    gemini.embedding_usually = Act()
    assert (await cron("backfill"))["result"]["backlog"] == 0


async def chat(member, turns):
    for _ in range(turns):
        await member.ask(f"Question {len(await member.messages() if member.conversation else [])}: {FEES}")


async def test_a_summary_comes_past_ten_messages_and_then_five_behind(gemini, articles, paid, cron):
    async def summarised():
        return sum(
            run["result"]["summarised"] for run in await asyncio.gather(cron("summarize"), cron("summarize"))
        )

    await chat(paid, 5)
    assert await summarised() == 0
    await chat(paid, 1)
    assert (await summarised(), await summarised()) == (1, 0)
    await chat(paid, 2)
    prompt = gemini.generations[-1].text
    assert "The member asked about fees." in prompt
    assert "Question 0" not in prompt
    assert await summarised() == 0
    await chat(paid, 1)
    assert await summarised() == 1
    assert "Question 10" not in gemini.generations[-1].text
    assert "Question 12" in gemini.generations[-1].text


async def test_small_talk_is_not_summarised(gemini, free, cron):
    for _ in range(6):
        await free.ask("hello")
    assert ((await cron("summarize"))["result"], gemini.generations) == ({"summarised": 0}, [])


async def test_a_late_cron_loses_none_of_the_last_thirty_messages(gemini, articles, paid):
    await chat(paid, 17)
    turns = gemini.generations[-1].turns
    assert (len(turns), turns[0][:11]) == (31, "Question 2:")


async def test_a_conversation_that_cannot_be_summarised_holds_up_no_other(gemini, articles, person, cron):
    for _ in range(2):
        await chat(await person(plan="paid"), 6)
    gemini.script = [Act(blocked=True)]
    assert (await cron("summarize"))["result"] == {"summarised": 1}


async def deletes_at(member):
    response = await member.get(f"/chat/conversations/{member.conversation}")
    return response.json()["deletes_at"] if response.status_code == 200 else "deleted"


async def test_an_idle_conversation_goes_thirty_days_after_notice_however_late_that_was(person, cron, clock):
    idle, returning, escalated = [await person(plan="paid") for _ in range(3)]
    for member in (idle, returning, escalated):
        await member.ask("hello")
    await escalated.post("/chat/escalate", {"conversation_id": escalated.conversation})
    clock.advance(days=330)
    await cron("maintain")
    assert await deletes_at(idle) is None
    clock.advance(days=100)
    await cron("maintain")
    clock.advance(days=29)
    await cron("maintain")
    assert await deletes_at(idle) not in (None, "deleted")
    await returning.ask("hello")
    clock.advance(days=2)
    await asyncio.gather(cron("maintain"), cron("maintain"))
    assert [await deletes_at(member) for member in (idle, returning, escalated)] == ["deleted", None, None]


async def test_a_conversation_that_cannot_be_deleted_holds_up_no_other(services, free, cron, clock):
    ids = [await free.start() for _ in range(3)]
    await services.db.run("create table pin (id uuid references helpdesk.conversations)")
    await services.db.run("insert into pin values (%s)", (ids[0],))
    for _ in range(2):
        clock.advance(days=400)
        result = (await cron("maintain"))["result"]
    assert result["deleted"] == 2


@pytest.mark.parametrize(("still_down", "told"), [(True, 1), (False, 0)])
async def test_the_operator_hears_of_an_outage_that_lasts(
    gemini, articles, free, cron, clock, monkeypatch, still_down, told
):
    subjects = []

    async def tell_operator(services, key, subject, text):
        subjects.append(subject)
        return True

    monkeypatch.setattr(notify, "tell_operator", tell_operator)
    gemini.usually = Act(status=403)
    await free.ask(FEES)
    await cron("maintain")
    clock.advance(hours=3)
    gemini.usually = gemini.usually if still_down else Act()
    await cron("maintain")
    assert subjects == ["The help desk cannot use Gemini"] * told
