"""The desk's own codes, links and sessions."""

import asyncio
from urllib.parse import parse_qsl
from uuid import uuid4

import pytest

from functions.conversations import codes
from shared.members import members
from tests import desk
from tests.channels import configure

pytestmark = pytest.mark.settings(HELPDESK_SIGN_IN="own", HELPDESK_ADDRESS_HEADER="x-address")
EMAIL = "mawii@example.org"
FEES = "How much is membership?"


def ask(client, email=EMAIL, network="192.0.2.1"):
    return client.post("/auth/code", json={"email": email}, headers={"x-address": network})


def give(client, code, email=EMAIL):
    return client.post("/auth/sign-in", json={"email": email, "code": code})


@pytest.fixture
def sign_in(client, smtp):
    async def by_code(email=EMAIL):
        assert (await ask(client, email)).status_code == 204
        session = (await give(client, smtp.code(email.lower()), email)).json()
        return desk.Person(client, session["member"]["id"], session["token"])

    return by_code


async def me(person):
    return (await person.get("/chat/me")).json()


async def test_a_code_works_once_for_its_own_mailbox_and_is_not_stored(services, client, smtp):
    await ask(client, " Mawii@Example.org ")
    code = smtp.code(EMAIL)
    stored = str(await services.db.all("select * from helpdesk.sign_in_codes"))
    assert (code in stored, "mawii" in stored) == (False, False)
    assert (await give(client, code, "other@example.org")).status_code == 400
    in_devanagari = " ".join(chr(0x966 + int(digit)) for digit in code)
    replies = await asyncio.gather(*(give(client, in_devanagari) for _ in range(4)))
    assert sorted(reply.status_code for reply in replies) == [200, 400, 400, 400]


async def test_a_code_dies_of_age_or_wrong_guesses_and_a_link_only_of_age(services, client, smtp, clock):
    await ask(client)
    clock.advance(minutes=16)
    assert (await give(client, smtp.code(EMAIL))).status_code == 400
    await ask(client)
    links = [dict(parse_qsl((await codes.link(services, EMAIL)).partition("#")[2])) for _ in range(2)]
    await asyncio.gather(*(give(client, "1") for _ in range(codes.GUESSES)))
    assert (await give(client, smtp.code(EMAIL))).status_code == 400
    assert (await give(client, **links[0])).status_code == 200
    clock.advance(minutes=61)
    assert (await give(client, **links[1])).status_code == 400


async def test_codes_are_limited_by_mailbox_network_and_day(services, client, resend, clock, cron):
    clock.set("2027-03-10T12:00+05:30")  # A network's count starts afresh at midnight.
    configure(services, sign_in_codes_per_day=20)
    replies = await asyncio.gather(*(ask(client) for _ in range(3)))
    assert sorted(reply.status_code for reply in replies) == [204, 429, 429]
    for _ in range(8):
        clock.advance(minutes=2)
        await ask(client)
    assert len(resend.sent) == codes.PER_MAILBOX_PER_DAY
    await asyncio.gather(*(ask(client, f"a{n}@example.org") for n in range(8)))
    assert len(resend.sent) == 10
    await asyncio.gather(*(ask(client, f"b{n}@example.org", f"192.0.2.{n + 2}") for n in range(14)))
    assert len(resend.sent) == 20
    clock.advance(days=1, minutes=1)
    assert (await ask(client)).status_code == 204
    await cron("maintain")
    assert await services.db.value("select count(*) from helpdesk.sign_in_codes") == 1


async def test_a_member_and_a_stranger_get_the_same_replies(client, smtp, admin):
    async def replies(email):
        got = [await ask(client, email), await ask(client, email), await give(client, "0", email)]
        return [(reply.status_code, reply.text) for reply in got]

    assert await replies("admin@example.org") == await replies("nobody@example.org")


@pytest.mark.parametrize("email", ["", "a", "a@b.org,c@d.org", "a(b)@c.org", "a@b.org\nBcc: c", "İ@b.org"])
async def test_an_address_that_is_not_plain_is_refused(client, smtp, email):
    assert ((await ask(client, email)).json()["error"]["code"], smtp.sent) == ("bad_email", [])


async def test_a_code_that_was_not_sent_says_so_and_costs_nothing(client, smtp):
    smtp.refusals = {EMAIL: "451 4.3.0 Try later"}
    assert (await ask(client)).json()["error"]["code"] == "code_not_sent"
    smtp.refusals = {}
    assert (await ask(client)).status_code == 204


async def test_a_desk_that_trusts_a_host_app_mails_no_codes_unasked(services, client, smtp):
    configure(services, helpdesk_sign_in="auto")
    assert (await ask(client)).status_code == 404
    configure(services, supabase_jwt_issuer="")
    assert (await ask(client)).status_code == 204


@pytest.mark.parametrize("how", ["out", "everywhere", "by_admin", "erased", "old"])
async def test_an_ended_session_is_refused_everywhere(services, sign_in, admin, articles, clock, how):
    phone, laptop = await sign_in(), await sign_in()
    await phone.ask(FEES)
    if how == "old":
        clock.advance(days=91)
    elif how in ("out", "everywhere"):
        await phone.post("/auth/sign-out", {"everywhere": how == "everywhere"})
    else:
        await admin.request("DELETE", f"/admin/members/{phone.id}" + ("" if how == "erased" else "/sessions"))
    for reply in (await phone.send(FEES), await phone.send(FEES, stream=True), await phone.get("/chat/me")):
        assert reply.status_code == 401
    assert (await laptop.get("/chat/me")).status_code == (200 if how == "out" else 401)
    left = await services.db.value("select count(*) from helpdesk.members where email = %s", (EMAIL,))
    assert left == (0 if how == "erased" else 1)


async def test_a_listed_plan_and_role_go_to_the_mailbox_and_leave_with_it(services, sign_in):
    await members.save(services, members.MemberEntry(email="Mawii@example.org", plan="paid", role="admin"))
    old = await sign_in()
    assert ((await me(old))["role"], (await me(old))["paid"]) == ("admin", True)
    await members.save(services, members.MemberEntry(id=old.id, email="new@example.org"))
    assert (await me(old))["role"] is None
    new = await me(await sign_in("new@example.org"))
    assert (new["role"], new["paid"]) == ("admin", True)


async def test_a_host_apps_member_is_the_same_person_by_code(client, sign_in, articles):
    id = uuid4()
    in_app = desk.Person(client, id, desk.token(id, email="Mawii@example.org"))
    await in_app.ask(FEES)
    by_code = await sign_in()
    by_code.conversation = in_app.conversation
    assert (by_code.id, len(await by_code.messages())) == (str(id), 2)
    await in_app.get("/chat/me")
    assert (await me(by_code))["id"] == str(id)
    await desk.Person(client, id, desk.token(id, email="moved@example.org")).get("/chat/me")
    assert (await by_code.get("/chat/me")).status_code == 401


@pytest.mark.parametrize("proof", ["token", "code"])
async def test_a_later_host_account_is_joined_once_the_mailbox_is_proven(
    services, client, sign_in, articles, escalate, proof
):
    await members.save(services, members.MemberEntry(email=EMAIL, name="Mawii", plan="paid", role="admin"))
    first = await sign_in()
    await first.ask(FEES)
    await escalate(first)
    id = uuid4()
    in_app = desk.Person(client, id, desk.token(id, email=EMAIL), first.conversation)
    assert ((await me(in_app))["paid"], (await me(in_app))["role"]) == (True, None)
    assert (await in_app.get(f"/chat/conversations/{first.conversation}")).status_code == 404

    if proof == "code":
        await sign_in()
    else:
        await desk.Person(client, id, desk.token(id, email=EMAIL, amr=[{"method": "otp"}])).get("/chat/me")
    assert await in_app.messages() == await first.messages()
    joined = await me(first)
    assert (joined["id"], joined["name"], joined["role"]) == (str(id), "Mawii", "admin")
    assert (await me(in_app))["role"] is None
    assert await services.db.value("select count(*) from helpdesk.members") == 1
    assert (await first.send("When is the office open?")).status_code == 200


async def test_a_joined_account_keeps_its_whatsapp_number(client, sign_in, phones, articles):
    first, phone = await sign_in(), phones("919800000001")
    await phone.ask((await first.post("/chat/whatsapp")).json()["code"])
    id = uuid4()
    in_app = desk.Person(client, id, desk.token(id, email=EMAIL, amr=[{"method": "otp"}]))
    assert (await in_app.get("/chat/whatsapp")).json()["number"] == "919800000001"
    assert "₹500" in (await phone.ask(FEES)).text
