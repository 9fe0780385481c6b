"""Who may ask for a person, a guest's address for the reply, and office hours."""

from datetime import timedelta

import pytest

from shared.core import desk as desks
from tests import desk

pytestmark = pytest.mark.settings(HELPDESK_DESK="concierge")

ADDRESS = "visitor@example.org"


@pytest.fixture(autouse=True)
def handover(services):
    def change(**settings):
        services.desk = services.desk.model_copy(update={"handover": desks.Handover(**settings)})

    change(open_to="everybody")
    return change


@pytest.fixture
def guest(client):
    async def arrive():
        started = (await client.post("/chat/start")).json()
        return desk.Person(client, None, started["guest_token"], started["conversation_id"])

    return arrive


async def request(asker, **fields):
    return await asker.post("/chat/escalate", {"conversation_id": asker.conversation, **fields})


async def reply(admin, requested, message):
    response = await admin.post(
        f"/admin/escalations/{requested.json()['escalation_id']}/reply", {"message": message}
    )
    assert response.is_success, response.text


@pytest.mark.parametrize(
    ("settings", "refusals"),
    [
        ({}, ["paid_only", "paid_only", None]),
        ({"open_to": "members"}, ["members_only", None, None]),
        ({"open_to": "everybody"}, [None, None, None]),
    ],
)
async def test_the_desk_says_who_is_offered_a_person_and_gets_one(
    handover, guest, free, paid, settings, refusals
):
    handover(**settings)
    for asker, refusal in zip([await guest(), free, paid], refusals, strict=True):
        offer = await asker.ask("I want to talk to a person")
        assert offer["can_escalate"] == ("Talk to a person" in offer["content"]) == (refusal is None)
        assert (await request(asker)).json().get("error", {}).get("code") == refusal


async def test_a_guest_is_mailed_only_what_staff_wrote_and_the_address_goes_with_the_conversation(
    services, guest, admin, resend, clock, cron
):
    visitor = await guest()
    assert (await request(visitor, email="two@example.org, more@example.org")).status_code == 400
    requested = await request(visitor, reason="Buy my pills", email=ADDRESS)
    clock.advance(minutes=11)
    await cron("maintain")
    assert not resend.to(ADDRESS)
    assert (await admin.get(f"/admin/conversations/{visitor.conversation}")).json()[
        "reply_address"
    ] == ADDRESS

    await reply(admin, requested, "Seen here.")
    await visitor.messages()
    for text in ("The ferry leaves at {noon}.", "Bring a coat."):
        await reply(admin, requested, text)
    clock.advance(minutes=11)
    await cron("maintain")
    texts = sorted(mail["text"] for mail in resend.to(ADDRESS))
    assert [text.splitlines()[0] for text in texts] == ["Bring a coat.", "The ferry leaves at {noon}."]
    assert "pills" not in str(resend.to(ADDRESS))

    await visitor.request("DELETE", f"/chat/conversations/{visitor.conversation}")
    assert not await services.db.all("select from helpdesk.deliveries where address = %s", (ADDRESS,))


async def test_a_member_cannot_have_replies_sent_elsewhere(free, admin, resend, clock, cron):
    await free.start()
    await reply(admin, await request(free, email=ADDRESS), "Hello.")
    clock.advance(minutes=11)
    await cron("maintain")
    assert not resend.to(ADDRESS)


async def test_new_guests_can_flood_neither_a_mailbox_nor_staff(guest, admin, resend, clock, cron, limits):
    clock.set("2027-03-10T12:00Z")  # An address's count starts afresh at midnight.
    limits(guest_address_per_day=7)
    for _ in range(7):
        await reply(admin, await request(await guest(), email=ADDRESS), "Hello.")
    assert (await request(await guest())).status_code == 429
    assert len((await admin.get("/admin/escalations")).json()["escalations"]) == 7
    clock.advance(minutes=11)
    await cron("maintain")
    assert (len(resend.to(ADDRESS)), len(resend.to("admin@example.org"))) == (3, 6)

    in_trouble = await request(await guest(), reason="There was an accident and he is bleeding")
    assert "saved for our volunteers" in in_trouble.json()["error"]["message"]


async def test_outside_office_hours_the_member_is_told_when_staff_are_back(services, client, handover, free):
    today = services.now().astimezone(services.desk.time_zone)
    handover(open_to="members", office_hours=[f"{today:%a} 00:00-24:00"])
    assert (await client.get("/chat/escalate")).json()["away"] is None

    back = today + timedelta(days=2)
    handover(open_to="members", office_hours=[f"{back:%a} 09:30-17:00"])
    told = f"back on {back:%A} {back.day} {back:%B} at 09:30"
    await free.start()
    assert told in (await client.get("/chat/escalate")).json()["away"]
    assert told in (await request(free)).json()["message"]
    assert told in (await free.messages())[-1]["content"]
