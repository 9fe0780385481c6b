"""Whoever waits for staff stays in front of them, whatever the member or the staff do meanwhile."""

import pytest

from functions.maintain import reminders as upkeep
from shared.text import wording

URGENT = "My father collapsed"


async def case(admin, member):
    return (await admin.get(f"/admin/conversations/{member.conversation}")).json()


async def seen(admin, member):
    return {"seen": (await case(admin, member))["messages"][-1]["id"]}


async def counts(admin):
    counted = (await admin.get("/admin/inbox")).json()
    return counted["waiting"], counted["urgent"]


def reminders(resend):
    return [mail for mail in resend.sent if mail["subject"].startswith("Reminder")]


async def test_a_member_waits_from_their_first_unanswered_message(paid, person, admin, escalate):
    path = (await escalate(paid))["path"]
    await admin.post(f"{path}/acknowledge")
    assert await counts(admin) == (1, 0)
    await admin.post(f"{path}/reply", {"message": "Hello"})
    assert await counts(admin) == (0, 0)
    other = (await escalate(await person(plan="paid")))["escalation_id"]
    assert (await admin.get("/admin/escalations")).json()["escalations"][0]["id"] == other

    await paid.ask("One")
    await paid.ask("Two")
    shown = (await admin.get(path)).json()
    assert (shown["preview"], shown["needs_reply"]) == ("Two", True)
    assert shown["waiting_since"] == (await paid.messages())[-2]["created_at"]
    assert await counts(admin) == (2, 0)


@pytest.mark.parametrize("verb", ["resolve", "dismiss"])
async def test_an_urgent_message_in_an_escalation_is_not_cleared_unread(verb, paid, admin, escalate):
    path = (await escalate(paid))["path"]
    await admin.post(f"{path}/reply", {"message": "Hello"})
    before = await seen(admin, paid)
    await paid.ask(URGENT)
    assert (await admin.get(path)).json()["urgent_at"]
    assert await counts(admin) == (1, 1)

    assert (await admin.post(f"{path}/{verb}", before)).json()["error"]["code"] == "unread"
    assert (await admin.post(f"{path}/reply", {"message": "Goodbye", **before})).json()["needs_reply"]
    assert await counts(admin) == (1, 1)
    assert (await admin.post(f"{path}/{verb}", await seen(admin, paid))).status_code == 200
    assert await counts(admin) == (0, 0)


async def test_closing_without_saying_what_was_read_leaves_it_urgent_until_marked(paid, admin, escalate):
    path = (await escalate(paid))["path"]
    await paid.ask(URGENT)
    assert (await admin.post(f"{path}/resolve")).status_code == 200
    assert await counts(admin) == (1, 1)

    body = {"urgent_at": (await case(admin, paid))["urgent_at"]}
    for _ in range(2):
        await admin.post(f"/admin/conversations/{paid.conversation}/handled", body)
    assert await counts(admin) == (0, 0)
    events = (await case(admin, paid))["events"]
    assert [(each["action"], each["actor"]) for each in events[1:]] == [
        ("resolved", "Desk Admin"),
        ("handled", "Desk Admin"),
    ]


async def test_staff_who_go_silent_are_reminded_once_for_each_wait(
    paid, on_call, resend, escalate, services, clock
):
    async def reminders_after(**time):
        clock.advance(**time)
        await upkeep.run(services, 60)
        return len(reminders(resend))

    path = (await escalate(paid))["path"]
    assert await reminders_after(minutes=61) == 1
    await on_call.post(f"{path}/acknowledge")
    assert [await reminders_after(minutes=minutes) for minutes in (59, 2, 120)] == [1, 2, 2]
    await on_call.post(f"{path}/reply", {"message": "Sorry"})
    assert await reminders_after(hours=3) == 2
    await paid.ask("Is there any news?")
    assert await reminders_after(minutes=61) == 3
    assert "> Is there any news?" in reminders(resend)[-1]["text"]
    assert [await reminders_after(days=1) for _ in range(2)] == [4, 4]


@pytest.mark.parametrize("hours", [2, 25])
async def test_a_member_whom_staff_left_waiting_can_ask_again(hours, paid, on_call, resend, escalate, clock):
    first = await escalate(paid)
    await on_call.post(f"{first['path']}/acknowledge")
    body = {"conversation_id": paid.conversation}
    assert (await paid.post("/chat/escalate", body)).status_code == 409

    clock.advance(hours=hours)
    assert (await paid.get("/chat/conversations")).json()["conversations"][0]["escalation"]["stalled"]
    again = await escalate(paid, "Nobody answered")
    assert (again["path"], again["notified"]) == (first["path"], True)
    assert "> Nobody answered" in resend.sent[-1]["text"]
    shown = (await on_call.get(first["path"])).json()
    assert (shown["status"], shown["with_staff"], shown["preview"]) == ("pending", False, "Nobody answered")
    assert (await paid.post("/chat/escalate", body)).status_code == 409


@pytest.mark.parametrize("how", ["staff", "members"])
async def test_a_leavers_escalations_return_to_the_queue(
    how, paid, on_call, person, resend, escalate, services
):
    volunteer = await person(name="Zara", role="volunteer")
    closed = (await escalate(paid))["path"]
    await volunteer.post(f"{closed}/reply", {"message": "Done"})
    await volunteer.post(f"{closed}/resolve")
    path = (await escalate(paid))["path"]
    await volunteer.post(f"{path}/reply", {"message": "I will ring you"})
    before = await case(on_call, paid)

    await on_call.request("DELETE", f"/admin/{how}/{volunteer.id}")
    shown = (await on_call.get(path)).json()
    assert (shown["status"], shown["returned"], shown["assignee"]) == ("pending", True, None)
    assert not shown["with_staff"] and await counts(on_call) == (1, 0)
    if how == "staff":
        after = await case(on_call, paid)
        assert (after["events"], after["messages"]) == (before["events"], before["messages"])
        assert after["escalations"][1]["assignee"] == "Zara"

    for _ in range(2):
        await upkeep.run(services, 60)
    assert [mail["to"] for mail in reminders(resend)] == [["mawii@example.org"]]
    assert (await paid.messages())[-1]["content"] == wording.of(services.desk, "en")("handover.returned")
    assert not (await on_call.post(f"{path}/acknowledge")).json()["returned"]


async def test_a_deleted_emergency_or_request_leaves_a_trace_until_it_is_handled(
    free, paid, person, admin, escalate
):
    calm = await person()
    await calm.ask("Hello")
    await escalate(paid, "I paid twice")
    await free.ask(URGENT)
    for member in (calm, paid, free):
        await member.request("DELETE", f"/chat/conversations/{member.conversation}")

    async def traces(**query):
        return (await admin.get("/admin/deleted-conversations", **query)).json()["conversations"]

    assert [
        (each["member"]["name"], bool(each["urgent_at"]), bool(each["escalated_at"]))
        for each in await traces()
    ] == [
        ("Free Member", True, False),
        ("Paid Member", False, True),
    ]
    assert (await counts(admin))[0] == 2
    for staff in (admin, await person(role="volunteer")):
        await staff.post(f"/admin/conversations/{free.conversation}/trace/handled")
    [handled] = await traces(handled=True)
    assert handled["handled_by"] == "Desk Admin" and handled["handled_at"]
    assert (await counts(admin))[0] == 1


async def test_retention_keeps_an_urgent_conversation_that_nobody_has_seen(free, admin, cron, clock):
    await free.ask(URGENT)
    for days in (400, 40):
        clock.advance(days=days)
        await cron("maintain")
    assert await counts(admin) == (1, 1)
