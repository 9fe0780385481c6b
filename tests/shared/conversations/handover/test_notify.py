from uuid import uuid4

import pytest

from functions.maintain import reminders as upkeep
from shared.conversations.handover import notify
from shared.text import wording
from tests.channels import OPERATOR, configure
from tests.desk import Person
from tests.stand_ins.gemini import Act

URGENT = "I want to kill myself"


def says_alerted(services, reply):
    return wording.of(services.desk, "en")("chat.staff_alerted") in reply["content"]


async def test_a_free_members_urgent_message_goes_on_both_channels_throttled(
    free, on_call, gupshup, resend, services, clock
):
    for _ in range(2):
        await free.start()
        assert says_alerted(services, await free.ask(URGENT))
        await free.request("DELETE", f"/chat/conversations/{free.conversation}")
    assert (len(gupshup.sent), len(resend.sent)) == (1, 1)
    assert URGENT in resend.sent[0]["text"] and resend.sent[0]["subject"].startswith("URGENT")
    clock.advance(minutes=11)
    await free.start()
    await free.ask(URGENT)
    assert (len(gupshup.sent), len(resend.sent)) == (2, 2)


async def test_what_only_the_model_finds_urgent_alerts_too(gemini, free, on_call, resend, articles):
    gemini.script = [Act({"classification": "urgent"})]
    await free.ask("How much is annual membership? I will not be needing it for long.")
    assert len(resend.sent) == 1


async def test_the_member_is_not_told_of_an_alert_that_failed(free, on_call, resend, services, clock):
    resend.script = ["down"]
    assert not says_alerted(services, await free.ask(URGENT))
    clock.advance(minutes=2)
    assert says_alerted(services, await free.ask(URGENT))
    assert len(resend.sent) == 1


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_new_guests_share_one_throttle(client, on_call, resend):
    for _ in range(8):
        started = (await client.post("/chat/start")).json()
        await Person(client, None, started["guest_token"], started["conversation_id"]).ask(URGENT)
    assert len(resend.sent) == 6
    assert (await on_call.get("/admin/inbox")).json()["urgent"] == 8


async def test_messages_during_a_handover_alert_the_assignee_throttled_but_never_dropped(
    paid, on_call, admin, resend, escalate, services, clock
):
    path = (await escalate(paid))["path"]
    await on_call.post(f"{path}/acknowledge")
    resend.reset()
    await paid.ask("One")
    await paid.ask("Two")
    assert [mail["to"] for mail in resend.sent] == [["mawii@example.org"]]

    for text in ("Three", "Four"):
        await on_call.post(f"{path}/reply", {"message": "Go on"})
        await paid.messages()
        await paid.ask(text)
    assert len(resend.sent) == 1
    clock.advance(minutes=16)
    await upkeep.run(services, 60)
    assert len(resend.sent) == 2 and "> Four" in resend.sent[1]["text"]


async def test_an_urgent_message_during_a_handover_gets_contacts_and_alerts_everybody(
    paid, on_call, admin, resend, escalate
):
    await on_call.post(f"{(await escalate(paid))['path']}/acknowledge")
    resend.reset()
    assert "112" in (await paid.ask(URGENT))["content"]
    assert [mail["to"] for mail in resend.sent] == [["admin@example.org", "mawii@example.org"]]


async def test_one_email_about_unread_replies_and_none_about_read_ones(
    person, admin, resend, escalate, services, clock
):
    member = await person(email="member@example.org", plan="paid")
    await member.start("lus")
    path = (await escalate(member))["path"]

    async def emails_after_a_reply(read):
        await admin.post(f"{path}/reply", {"message": "Private words"})
        if read:
            await member.messages()
        clock.advance(minutes=11)
        await upkeep.run(services, 60)
        return len(resend.to("member@example.org"))

    assert [await emails_after_a_reply(read) for read in (True, False, False, True, False)] == [0, 1, 1, 1, 2]
    mail = resend.to("member@example.org")[0]
    assert mail["subject"] == "BMA Help Desk: chhânna i dawng"
    assert f"https://desk.example.org/?conversation={member.conversation}" in mail["text"]
    assert "Private words" not in mail["text"]


@pytest.mark.parametrize("redis_down", [False, True])
async def test_an_unsaved_urgent_message_reaches_the_operator_once(redis_down, resend, services, clock):
    clock.set("2027-01-01T10:01:00Z")
    if redis_down:
        configure(services, upstash_redis_rest_url="")
    member = uuid4()
    resend.script = ["down"]
    told = [await notify.urgent_unsaved(services, member, text) for text in ("First", "Second", "Third")]
    assert told == [False, True, True]
    [mail] = resend.to(OPERATOR)
    assert "> Second" in mail["text"]


async def test_the_operator_is_told_once_for_a_key(resend, services):
    assert all([await notify.tell_operator(services, key, "Tier 2", "Since noon.") for key in "aab"])
    assert [mail["subject"] for mail in resend.to(OPERATOR)] == ["BMA Help Desk: Tier 2"] * 2
    configure(services, operator_email="")
    assert not await notify.tell_operator(services, "c", "Tier 2", "Since noon.")
