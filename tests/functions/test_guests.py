from datetime import timedelta

import jwt
import pytest

from shared.knowledge import store
from tests import desk
from tests.conftest import ARTICLES

pytestmark = pytest.mark.settings(HELPDESK_DESK="concierge", HELPDESK_ADDRESS_HEADER="x-forwarded-for")

OFFICE = "When is the office open?"


@pytest.fixture
def guest(client):
    async def arrive(address="203.0.113.7"):
        client.headers["X-Forwarded-For"] = address
        started = (await client.post("/chat/start")).json()
        return desk.Person(client, None, started["guest_token"], started["conversation_id"])

    return arrive


@pytest.mark.parametrize(
    "_",
    [
        pytest.param("desk", marks=pytest.mark.settings(HELPDESK_DESK="bma")),
        pytest.param("secret", marks=pytest.mark.settings(HELPDESK_SECRET="")),
    ],
)
async def test_guests_need_the_desks_leave_and_a_secret(client, _):
    assert (await client.post("/chat/start")).status_code == 401


async def test_a_guest_reads_only_public_articles_even_after_a_member_has_asked(services, guest, free):
    await store.save(services, [ARTICLES[0], ARTICLES[2].model_copy(update={"public": True}), ARTICLES[3]])
    assert (await free.ask("How much is membership?"))["answered"]
    visitor = await guest()
    reply = await visitor.ask("How much is membership?")
    assert not reply["answered"]
    assert "Membership fees" not in str(reply)
    assert (await visitor.ask(OFFICE))["answered"]


async def test_a_guest_cannot_escalate(guest):
    visitor = await guest()
    assert (
        await visitor.post("/chat/escalate", {"conversation_id": visitor.conversation})
    ).status_code == 403


async def test_limits_hold_for_a_session_an_address_and_all_guests(services, guest, limits, free):
    limits(guest_per_day=1, guest_address_per_day=2, all_guests_per_day=5)

    async def served(address):
        return (await (await guest(address)).send(OFFICE)).status_code == 200

    first = await guest("203.0.113.7")
    assert [(await first.send(OFFICE)).status_code for _ in range(2)] == [200, 429]
    assert await served("203.0.113.7")
    assert not await served("198.51.100.1, 203.0.113.7")  # Only the platform's own entry counts.
    assert [await served(f"2001:db8::{host}") for host in (1, 2, 3)] == [True, True, False]
    assert [await served(f"198.51.100.{host}") for host in (1, 2)] == [True, False]
    assert (await free.send(OFFICE)).status_code == 200
    stored = await services.db.value("select string_agg(t::text, '') from helpdesk.turns t")
    assert "203.0.113" not in stored + str(await services.redis.command("KEYS", "*"))


async def test_new_sessions_are_under_the_burst_limit(client, limits):
    limits(requests_per_minute=2)
    responses = [await client.post("/chat/start") for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert responses[2].json().keys() == {"error", "rate_limit", "contacts"}


async def test_a_guest_who_keeps_coming_keeps_their_conversations(guest, clock):
    clock.advance(days=-29)
    visitor = await guest()
    await visitor.ask("Hello")
    clock.advance(days=29)
    visitor.token = (await visitor.post("/chat/start")).json()["guest_token"]
    expires = jwt.decode(visitor.token, options={"verify_signature": False})["exp"]
    assert expires > (clock() + timedelta(days=29)).timestamp()
    assert len(await visitor.messages()) == 2


async def test_a_guest_is_forgotten_only_once_staff_have_seen_what_they_deleted(
    services, guest, admin, clock, cron
):
    visitor = await guest()
    await visitor.ask("My father had an accident and is in hospital")
    await visitor.request("DELETE", f"/chat/conversations/{visitor.conversation}")
    clock.advance(days=32)
    await cron("maintain")
    assert len((await admin.get("/admin/deleted-conversations")).json()["conversations"]) == 1
    await admin.post(f"/admin/conversations/{visitor.conversation}/trace/handled")
    await cron("maintain")
    assert not await services.db.value("select count(*) from helpdesk.members where guest")


async def test_a_guest_s_stop_on_whatsapp_outlasts_their_month(phones, clock, cron):
    phone = phones("919800000001")
    await phone.ask("STOP")
    clock.advance(days=32)
    await cron("maintain")
    assert await phone.send(OFFICE) == []
