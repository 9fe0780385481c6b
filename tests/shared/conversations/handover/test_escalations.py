import asyncio
import threading
from uuid import uuid4

import pytest

from functions.maintain import reminders as upkeep
from shared.text import wording
from tests.stand_ins.gemini import Act

QUESTION = "How much is annual membership?"


async def roles(member):
    return [message["role"] for message in await member.messages()]


async def conversation(member, **query):
    return (await member.get(f"/chat/conversations/{member.conversation}", **query)).json()


async def test_free_and_lapsed_members_get_the_upgrade_prompt_in_their_language(free, person, services):
    for member in (free, await person(plan="paid", paid_until="2020-01-01")):
        response = await member.post("/chat/escalate", {"conversation_id": await member.start("lus")})
        body = response.json()
        assert response.status_code == 403
        assert body["error"]["message"] == wording.of(services.desk, "lus")("errors.paid_only")
        assert body["upgrade_url"] and body["contacts"]


async def test_of_simultaneous_requests_one_opens_and_the_rest_get_its_status(paid):
    body = {"conversation_id": await paid.start()}
    responses = await asyncio.gather(*(paid.post("/chat/escalate", body) for _ in range(6)))
    assert sorted(response.status_code for response in responses) == [200] + [409] * 5
    assert len({response.json()["escalation_id"] for response in responses}) == 1
    assert {response.json()["status"] for response in responses if response.is_error} == {"pending"}
    assert await roles(paid) == ["system"]


async def test_somebody_elses_conversation_is_not_found(paid, person, escalate):
    await escalate(paid)
    other = await person(plan="paid")
    assert (await other.post("/chat/escalate", {"conversation_id": paid.conversation})).status_code == 404
    assert (await other.post(f"/chat/conversations/{paid.conversation}/resume")).status_code == 404


@pytest.mark.parametrize("reason", ["x" * 1001, "nul \x00", 5])
async def test_a_bad_reason_is_refused(paid, reason):
    response = await paid.post("/chat/escalate", {"conversation_id": await paid.start(), "reason": reason})
    assert response.status_code == 400 and response.json()["field"] == "reason"


async def test_urgency_makes_the_priority_high_whenever_it_shows(person, admin, escalate):
    before, in_reason, after, calm = [await person(plan="paid") for _ in range(4)]
    await before.ask("I want to kill myself")
    paths = [
        (await escalate(member, reason))["path"]
        for member, reason in (
            (before, None),
            (in_reason, "I want to kill myself"),
            (after, None),
            (calm, "Hi"),
        )
    ]
    await after.ask("I want to kill myself")
    assert [(await admin.get(path)).json()["priority"] for path in paths] == [1, 1, 1, 2]


@pytest.mark.parametrize("step", ["acknowledge", "reply"])
async def test_the_assistant_is_silent_and_free_from_the_first_step_until_it_closes(
    step, paid, admin, articles, escalate
):
    path = (await escalate(paid))["path"]
    assert "₹500" in (await paid.ask(QUESTION))["content"]
    await admin.post(f"{path}/{step}", {"message": "Hello"})
    assert (await paid.ask(QUESTION))["with_staff"]
    assert ((await roles(paid))[-1], await paid.used()) == ("user", 1)
    await admin.post(f"{path}/resolve")
    assert "₹500" in (await paid.ask(QUESTION))["content"]


async def test_a_takeover_during_generation_drops_the_assistants_reply(
    gemini, paid, admin, articles, escalate
):
    path = (await escalate(paid))["path"]
    gemini.script = [Act(hold=(release := threading.Event()))]
    turn = asyncio.create_task(paid.ask(QUESTION))
    async with asyncio.timeout(10):
        while gemini.script:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    await admin.post(f"{path}/reply", {"message": "I have this."})
    release.set()
    assert (await turn)["with_staff"]
    assert "assistant" not in await roles(paid)
    assert await paid.used() == 0


@pytest.mark.parametrize(("step", "status"), [("resolve", "resolved"), ("dismiss", "dismissed")])
async def test_each_change_is_recorded_and_gives_one_notice_however_often_it_is_sent(
    step, status, paid, admin, escalate, services
):
    await paid.start("lus")
    path = (await escalate(paid))["path"]
    for verb in ("acknowledge", step):
        responses = await asyncio.gather(
            *(admin.post(f"{path}/{verb}", {"notes": "Private"}) for _ in range(3))
        )
        assert [response.status_code for response in responses] == [200] * 3

    say = wording.of(services.desk, "lus")
    seen = await conversation(paid)
    assert [message["content"] for message in seen["messages"]] == [
        say(f"handover.{name}") for name in ("requested", "joined", status)
    ]
    assert (seen["escalation"]["status"], seen["with_staff"]) == (status, False)
    assert "Private" not in str(seen) + (await paid.get("/chat/conversations")).text
    case = (await admin.get(f"/admin/conversations/{paid.conversation}")).json()
    assert [(event["action"], event["actor"]) for event in case["events"]] == [
        ("opened", "Paid Member"),
        ("acknowledged", "Desk Admin"),
        (status, "Desk Admin"),
    ]
    assert case["escalations"][0]["resolution_notes"] == "Private"


async def test_a_closed_escalation_takes_no_change_and_leaves_the_next_alone(paid, admin, escalate):
    old = (await escalate(paid))["path"]
    await admin.post(f"{old}/resolve", {"notes": "First"})
    await admin.post(f"{(await escalate(paid))['path']}/acknowledge")
    for verb in ("acknowledge", "reply", "resolve", "dismiss"):
        assert (await admin.post(f"{old}/{verb}", {"message": "Hi", "notes": "Second"})).status_code == 409
        assert (
            await admin.post(f"/admin/escalations/{uuid4()}/{verb}", {"message": "Hi"})
        ).status_code == 404
    assert (await conversation(paid))["with_staff"]


async def test_a_retried_reply_is_saved_once_and_polling_marks_it_read(paid, admin, escalate):
    path = (await escalate(paid))["path"]
    await admin.post(f"{path}/acknowledge")
    last = (await paid.messages())[-1]["id"]
    for _ in range(2):
        await admin.post(f"{path}/reply", {"message": "<b>Hello</b>"}, headers={"Idempotency-Key": "k"})

    async def unread():
        return (await paid.get("/chat/conversations")).json()["conversations"][0]["unread"]

    assert await unread()
    [reply] = (await conversation(paid, after=last))["messages"]
    assert (reply["role"], reply["author"]) == ("staff", "Desk Admin")
    assert "<b>" not in reply["html"]
    assert not await unread()
    assert (await conversation(paid, after=reply["id"]))["messages"] == []


async def test_the_member_can_go_back_to_the_assistant(paid, admin, articles, escalate):
    await admin.post(f"{(await escalate(paid))['path']}/reply", {"message": "Hello"})
    for _ in range(2):
        seen = (await paid.post(f"/chat/conversations/{paid.conversation}/resume")).json()
    assert [message["role"] for message in seen["messages"]] == ["system", "system", "staff", "system"]
    assert (seen["with_staff"], seen["escalation"]["status"]) == (False, "resolved")
    assert "₹500" in (await paid.ask(QUESTION))["content"]


async def test_the_assistant_resumes_after_a_day_of_staff_silence_until_they_reply(
    paid, admin, articles, escalate, services, clock
):
    path = (await escalate(paid))["path"]
    await admin.post(f"{path}/acknowledge")
    clock.advance(hours=20)
    await admin.post(f"{path}/reply", {"message": "Still looking"})
    clock.advance(hours=23)
    assert (await paid.ask("Any news?"))["with_staff"]
    before = await roles(paid)
    clock.advance(hours=2)
    await asyncio.gather(upkeep.run(services, 60), upkeep.run(services, 60), paid.messages())
    assert await roles(paid) == [*before, "system"]
    assert "₹500" in (await paid.ask(QUESTION))["content"]
    await admin.post(f"{path}/reply", {"message": "Sorry for the wait"})
    assert (await paid.ask(QUESTION))["with_staff"]


async def test_staff_can_take_over_a_free_members_conversation(free, admin):
    path = f"/admin/conversations/{await free.start()}/escalate"
    opened = (await admin.post(path)).json()
    assert (opened["status"], opened["assignee"], opened["by_staff"]) == ("acknowledged", "Desk Admin", True)
    assert await roles(free) == ["system"]
    assert (await admin.post(path)).status_code == 409


async def test_only_staff_can_be_assigned_and_leaving_the_staff_unassigns(paid, admin, person, escalate):
    path = (await escalate(paid))["path"]
    volunteer = await person(role="volunteer")
    assert (await admin.request("PATCH", path, json={"assigned_to": str(paid.id)})).status_code == 400
    await admin.request("PATCH", path, json={"assigned_to": str(volunteer.id), "priority": 3})
    changed = (await admin.post(f"{path}/acknowledge")).json()
    assert (changed["assigned_to"], changed["priority"]) == (str(volunteer.id), 3)
    await admin.request("DELETE", f"/admin/staff/{volunteer.id}")
    assert (await admin.get(path)).json()["assigned_to"] is None


@pytest.mark.parametrize("how", ["delete", "erase"])
async def test_no_word_of_a_members_outlives_their_conversation(
    how, paid, on_call, resend, escalate, services, clock
):
    resend.script = ["down"] * 9
    answer = await paid.ask("zebra: I want to kill myself")
    await paid.request("PUT", f"/chat/messages/{answer['message_id']}/feedback", json={"correction": "zebra"})
    await on_call.post(f"{(await escalate(paid, 'zebra'))['path']}/reply", {"message": "About the zebra"})
    await paid.ask("zebra again")
    if how == "delete":
        await paid.request("DELETE", f"/chat/conversations/{paid.conversation}")
    else:
        await on_call.request("DELETE", f"/admin/members/{paid.id}")

    for table in await services.db.all("select tablename from pg_tables where schemaname = 'helpdesk'"):
        rows = str(await services.db.all(f"select t::text from helpdesk.{table['tablename']} t"))
        assert "zebra" not in rows, table
        assert how == "delete" or str(paid.id) not in rows, table
    resend.script = []
    clock.advance(minutes=30)
    await upkeep.run(services, 60)
    assert not resend.sent
