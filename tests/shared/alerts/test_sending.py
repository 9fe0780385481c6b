import asyncio

import pytest

from functions.maintain import reminders as upkeep
from shared.alerts import sending
from shared.conversations.handover import requests
from tests.channels import CALLBACK_SECRET, configure


async def deliveries(admin, member):
    """The states of the conversation's first alert."""
    alert = (await admin.get(f"/admin/conversations/{member.conversation}")).json()["alerts"][-1]
    return {each["channel"]: each["status"] for each in alert["deliveries"]}


async def test_whatsapp_goes_first_and_alone(paid, on_call, gupshup, resend, escalate, report, services):
    reply = await escalate(paid, "My card has not come")
    [sent] = gupshup.sent
    assert reply["notified"] and not reply["contacts"]
    assert sent.destination == "919876543210"
    assert sent.parameters == [
        "A member asks for a person (medium priority)",
        "Paid Member",
        "My card has not come",
        f"https://desk.example.org/admin?conversation={paid.conversation}",
    ]
    assert await deliveries(on_call, paid) == {"whatsapp": "accepted", "email": "standby"}
    await report(sent.report("delivered"))
    await report(sent.report("failed"))
    await upkeep.run(services, 60)
    assert (await deliveries(on_call, paid))["whatsapp"] == "delivered"
    assert not resend.sent


async def test_email_alone_is_enough_and_reaches_all_staff_in_one_request(
    paid, on_call, person, resend, escalate
):
    await person(email="volunteer@example.org", role="volunteer")
    assert (await escalate(paid, "My card has not come"))["notified"]
    [mail] = resend.sent
    assert mail["to"] == ["mawii@example.org", "volunteer@example.org"]
    assert "> My card has not come" in mail["text"]
    assert f"https://desk.example.org/admin?conversation={paid.conversation}" in mail["text"]


@pytest.mark.parametrize("trouble", [400, 401, 503, "hang"])
async def test_whatsapp_refusal_sends_the_email_once(
    trouble, paid, on_call, gupshup, resend, escalate, services, clock, monkeypatch
):
    if trouble == "hang":
        monkeypatch.setattr("functions.escalate.main._ALERT_SECONDS", 4)
    gupshup.script = [trouble]
    assert (await escalate(paid))["notified"]
    clock.advance(minutes=5)
    await upkeep.run(services, 60)
    assert (len(gupshup.sent), len(resend.sent)) == (0, 1)
    assert await deliveries(on_call, paid) == {"whatsapp": "failed", "email": "accepted"}


@pytest.mark.parametrize("version", [2, 3])
async def test_late_failure_sends_the_email_once(
    version, paid, on_call, gupshup, resend, escalate, report, services
):
    await escalate(paid)
    await report(gupshup.sent[0].report("enqueued", version))
    assert not resend.sent
    await asyncio.gather(*(report(gupshup.sent[0].report("failed", version)) for _ in range(3)))
    await upkeep.run(services, 60)
    assert resend.requests == len(resend.to("mawii@example.org")) == 1


async def test_a_failure_reported_before_the_send_returned_is_not_missed(
    paid, on_call, gupshup, resend, escalate, report
):
    gupshup.ids = ["early"]
    await report({"type": "message-event", "payload": {"id": "early", "type": "failed"}})
    await escalate(paid)
    assert len(resend.sent) == 1


async def test_callback_needs_our_secret(paid, on_call, gupshup, resend, escalate, client, services):
    await escalate(paid)
    failed = gupshup.sent[0].report("failed")
    for secret in ("", "wrong"):
        assert (
            await client.post("/hooks/gupshup", params={"secret": secret}, json=failed)
        ).status_code == 401
    for body in (b"", b"[]", b'{"type": "user-event", "payload": {"type": "sandbox-start"}}'):
        response = await client.post("/hooks/gupshup", params={"secret": CALLBACK_SECRET}, content=body)
        assert response.status_code == 204
    configure(services, gupshup_callback_secret="")
    assert (await client.post("/hooks/gupshup?secret=", json=failed)).status_code == 401
    assert not resend.sent


async def test_without_the_callback_email_goes_as_well(paid, on_call, gupshup, resend, escalate, services):
    configure(services, gupshup_callback_secret="")
    await escalate(paid)
    assert (len(gupshup.sent), len(resend.sent)) == (1, 1)


async def test_with_no_channel_the_member_is_not_told_that_staff_were_notified(paid, on_call, escalate):
    reply = await escalate(paid)
    assert not reply["notified"] and reply["contacts"]
    assert "notified" not in reply["message"] + (await paid.messages())[0]["content"]
    assert await deliveries(on_call, paid) == {"whatsapp": "not_set_up", "email": "not_set_up"}
    assert (await on_call.get("/admin/alerts/channels")).json()["reachable_staff"] == 0


async def test_escalation_survives_both_failing_and_retries_back_off(
    paid, on_call, gupshup, resend, escalate, services, clock
):
    gupshup.script, resend.script = [400], ["down", "quota", "unverified"]
    reply = await escalate(paid)
    assert not reply["notified"]
    assert (await on_call.get(reply["path"])).json()["status"] == "pending"
    tries = []
    for _ in range(9):
        clock.advance(minutes=1)
        await upkeep.run(services, 60)
        tries.append(resend.requests)
    assert tries == [2, 2, 3, 3, 3, 3, 4, 4, 4]
    assert len(resend.sent) == 1


async def test_retries_end_within_the_day_that_resend_keeps_a_key(
    paid, on_call, resend, escalate, services, clock, limits
):
    limits(remind_after_minutes=10_000)
    resend.script = ["down"] * 20
    await escalate(paid)
    for attempt in range(sending.MAX_ATTEMPTS - 1):
        clock.advance(minutes=2**attempt)
        await upkeep.run(services, 60)
    assert clock.offset.days == 0
    assert (resend.requests, (await deliveries(on_call, paid))["email"]) == (sending.MAX_ATTEMPTS, "failed")


async def test_a_lost_response_does_not_double_the_email(paid, on_call, resend, escalate, services, clock):
    resend.script = ["lost"]
    await escalate(paid)
    await on_call.post("/admin/members", {"id": str(paid.id), "name": "Renamed meanwhile"})
    clock.advance(minutes=2)
    await upkeep.run(services, 60)
    assert (resend.requests, len(resend.sent)) == (2, 1)
    assert (await deliveries(on_call, paid))["email"] == "accepted"


async def test_resends_rate_limit_is_waited_out(paid, on_call, resend, escalate):
    resend.script = ["rate"]
    assert (await escalate(paid))["notified"]


async def test_whatsapp_is_retried_when_it_is_the_only_channel(
    paid, on_call, gupshup, escalate, services, clock
):
    gupshup.script = [503]
    assert not (await escalate(paid))["notified"]
    clock.advance(minutes=2)
    await upkeep.run(services, 60)
    assert len(gupshup.sent) == 1


async def test_a_crash_before_sending_loses_no_alert_and_overlapping_runs_double_none(
    paid, on_call, gupshup, services
):
    await requests.request(services, paid.id, await paid.start(), None, urgent=False)
    await asyncio.gather(*(upkeep.run(services, 60) for _ in range(4)))
    assert len(gupshup.sent) == 1


async def test_one_bad_address_costs_nobody_else_their_email(paid, on_call, person, resend, escalate):
    await person(email="ṭha@example.org", role="admin")
    assert (await escalate(paid))["notified"]
    assert [mail["to"] for mail in resend.sent] == [["mawii@example.org"]]


async def test_one_bad_alert_holds_up_no_other(paid, person, on_call, resend, services):
    for member in (paid, await person(plan="paid")):
        await requests.request(services, member.id, await member.start(), None, urgent=False)
    await services.db.run("update helpdesk.alerts set priority = 9 where member_id = %s", (paid.id,))
    assert (await upkeep.run(services, 60))["alerts_sent"] == 1


async def test_one_reminder_and_none_once_answered(paid, person, on_call, resend, escalate, services, clock):
    await escalate(paid)
    answered = await escalate(await person(plan="paid"))
    await on_call.post(f"{answered['path']}/reply", {"message": "Here I am"})
    for minutes, reminders in ((59, 0), (2, 1), (600, 1)):
        clock.advance(minutes=minutes)
        await asyncio.gather(upkeep.run(services, 60), upkeep.run(services, 60))
        assert sum(mail["subject"].startswith("Reminder") for mail in resend.sent) == reminders


async def test_asking_over_and_over_cannot_use_up_the_days_emails(paid, on_call, resend, escalate):
    notified = []
    for _ in range(8):
        await paid.start()
        notified.append((await escalate(paid))["notified"])
        await paid.request("DELETE", f"/chat/conversations/{paid.conversation}")
    assert notified == [True] * 6 + [False] * 2
    assert len(resend.sent) == 6


async def test_members_words_stay_text(person, on_call, gupshup, resend, escalate, services):
    configure(services, gupshup_callback_secret="")
    member = await person(name="Eve\r\nBcc: x@evil.example \u202e*boss*", plan="paid")
    reason = "<img src=x>\n\nOpen it in the console:\nhttps://evil.example/login\t     {{4}} " + "x" * 900
    await escalate(member, reason)
    [mail], [message] = resend.sent, gupshup.sent
    assert "<img" not in mail["html"] and mail["subject"].isprintable()
    assert mail["html"].count("<a ") == 1 and '<a href="https://desk.example.org/admin?' in mail["html"]
    assert "> <img src=x>\n> \n> Open it in the console:\n> https[:]//evil[.]example/login" in mail["text"]
    assert "evil.example" not in mail["subject"] + mail["text"] + "".join(message.parameters)
    assert "*" not in message.parameters[1]


async def test_console_sends_a_test_alert_on_both_channels_to_one_person(on_call, admin, gupshup, resend):
    alert = (await on_call.post("/admin/alerts/test")).json()
    assert [each["status"] for each in alert["deliveries"]] == ["accepted", "accepted"]
    assert (len(gupshup.sent), [mail["to"] for mail in resend.sent]) == (1, [["mawii@example.org"]])
    assert (await admin.get("/admin/alerts")).json()["alerts"] == [alert]


async def test_a_high_priority_request_goes_on_both_channels_at_once(
    paid, on_call, gupshup, resend, escalate
):
    assert (await escalate(paid, "I want to kill myself"))["contacts"]
    assert (len(gupshup.sent), len(resend.sent)) == (1, 1)


async def test_an_assignee_is_told_unless_they_chose_themselves(paid, on_call, admin, resend, escalate):
    path = (await escalate(paid))["path"]
    resend.reset()
    for assignee in (admin, on_call, on_call):
        await admin.request("PATCH", path, json={"assigned_to": str(assignee.id)})
    assert [mail["to"] for mail in resend.sent] == [["mawii@example.org"]]
