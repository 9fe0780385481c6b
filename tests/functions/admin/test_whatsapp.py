"""Members ask on WhatsApp, and staff reply there from the console."""

import asyncio
from dataclasses import replace
from io import BytesIO
from uuid import uuid4

import pytest
from PIL import Image

from functions.admin.whatsapp import presenting
from shared.conversations.messages import Source
from shared.conversations.whatsapp import markup
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.text import wording
from shared.turn.reply import TurnReply
from tests import desk
from tests.channels import CALLBACK_SECRET, configure
from tests.stand_ins import whatsapp as stand_in
from tests.stand_ins.gemini import Act, says
from tests.unsure import amend_search

pytestmark = pytest.mark.usefixtures("articles")

NUMBER = "919800000001"
FEE, OFFICE = "How much is annual membership?", "When is the office open?"
URGENT = "My father had an accident and is in hospital"


@pytest.fixture
async def member(person):
    return await person(name="Zoram", plan="paid", whatsapp=NUMBER)


@pytest.fixture
def phone(phones, member):
    return phones(NUMBER)


def allow_guests(services, guests=True):
    features = services.desk.features.model_copy(update={"guests": guests})
    services.desk = services.desk.model_copy(update={"features": features})


async def escalation(phone, admin):
    await phone.ask("Talk to a person")
    [opened] = (await admin.get("/admin/escalations")).json()["escalations"]
    return f"/admin/escalations/{opened['id']}"


async def case(admin):
    [listed] = (await admin.get("/admin/conversations")).json()["conversations"]
    return (await admin.get(f"/admin/conversations/{listed['id']}")).json()


async def delivery(admin):
    """What staff see of their last reply."""
    seen = await case(admin)
    last = [each for each in seen["messages"] if each["role"] == "staff"][-1]
    return seen["whatsapp"]["deliveries"][last["id"]]


async def test_a_member_asks_in_mizo_and_a_volunteer_replies_in_the_same_chat(phone, phones, on_call, member):
    answer = await phone.ask("Kum khat member fee engzat nge?")
    assert "₹500" in answer.text and answer.text.endswith("Lâkna: Member fee")

    await phone.ask("Mihring ka be duh")
    [alert] = phones("919876543210").got
    assert alert.body["template"]["name"] == "helpdesk_alert" and "Zoram" in alert.text

    [opened] = (await on_call.get("/admin/escalations")).json()["escalations"]
    for _ in range(2):
        body, key = {"message": "Ka lo **pui** ang che."}, {"Idempotency-Key": "once"}
        await on_call.post(f"/admin/escalations/{opened['id']}/reply", body, headers=key)
    [reply] = phone.got[2:]
    assert reply.text == "*Mawii*\nKa lo *pui* ang che."

    receipt = await phone.ask("Ka lawm e")
    assert await phone.send("Naktukah ka lo kal ang") == []
    await phone.tap(receipt.options[0])
    assert "₹500" in (await phone.ask(FEE)).text
    assert len((await member.get("/chat/conversations")).json()["conversations"]) == 1


async def test_asking_for_a_person_in_ones_own_words_needs_no_tap(phone, phones, on_call, person, services):
    await phone.ask(FEE)
    await phone.ask("I don't want to talk to a person")
    await person(plan="free", whatsapp="919800000002")
    assert "Paid members" in (await phones("919800000002").ask("I want to talk to someone")).text
    assert not (await on_call.get("/admin/escalations")).json()["escalations"]

    words, again = "can i talk to someone pls, i paid twice", "I need a real person, my receipt is 4471"
    told = await phone.ask(words)
    assert (told.text, told.options) == (wording.of(services.desk, "en")("handover.notified"), [])
    assert "already asked" in (await phone.ask(again)).text
    [alert] = phones("919876543210").got
    assert words in alert.text
    [opened] = (await on_call.get("/admin/escalations")).json()["escalations"]
    seen = (await on_call.get(f"/admin/conversations/{opened['conversation_id']}")).json()
    assert [each["content"] for each in seen["messages"] if each["role"] == "user"][-2:] == [words, again]
    assert "112" in (await phone.ask(f"{URGENT}. I want to talk to someone")).text


async def test_only_meta_is_believed(client, phone, services):
    query = {"hub.mode": "subscribe", "hub.verify_token": stand_in.VERIFY, "hub.challenge": "42"}
    assert (await client.get("/hooks/whatsapp", params=query)).text == "42"
    assert (await client.get("/hooks/whatsapp", params=query | {"hub.verify_token": "x"})).status_code == 403
    body = stand_in.envelope(messages=[phone.message(FEE)])
    for headers in ({}, {"X-Hub-Signature-256": "sha256=00"}):
        assert (await client.post("/hooks/whatsapp", json=body, headers=headers)).status_code == 401
    assert await phone.post(messages=[phone.message(FEE)], metadata={"phone_number_id": "another"}) == []
    configure(services, whatsapp_app_secret="")
    assert (await client.post("/hooks/whatsapp", json=body)).status_code == 401
    assert phone.got == []


async def test_repeats_batches_and_wrong_order_give_each_message_one_answer(phone, clock, cron, admin):
    batch = [phone.message(OFFICE), {"type": "text"}, phone.message(FEE + "\0", ago=5)]
    batch.append(phone.message(reaction={"emoji": "👍"}))
    first, second = await phone.post(messages=batch)
    assert "₹500" in first.text and "Saturdays" in second.text
    again = [phone.message(FEE)]
    await asyncio.gather(*(phone.post(messages=again) for _ in range(3)))
    clock.advance(days=6)
    await cron("maintain")
    await phone.post(messages=batch + again)
    assert len(phone.got) == 3 and len((await case(admin))["messages"]) == 6


async def test_a_failed_send_is_retried_and_never_doubled(phone, meta, cron, clock, monkeypatch):
    meta.script = [500]
    await phone.ask(FEE)
    meta.script = [503, 130429]
    assert await phone.send(OFFICE) == []
    await cron("maintain")
    assert "Saturdays" in phone.got[1].text

    await phone.report(phone.got[1], "failed", 131056)
    await cron("maintain")
    assert len(phone.got) == 3

    monkeypatch.setattr("shared.conversations.whatsapp.outbox.SECONDS", 1)
    meta.script = ["lose the answer"]
    await phone.report(await phone.ask(FEE), "sent")
    clock.advance(minutes=10)
    await cron("maintain")
    assert len(phone.got) == 4


async def test_with_postgres_down_a_question_waits_and_an_emergency_does_not(phone, outage):
    batch = [phone.message(FEE), phone.message(URGENT)]
    with outage("db"):
        for _ in range(2):
            await phone.post(503, messages=batch)
    [contacts] = phone.got
    assert "112" in contacts.text
    assert "₹500" in (await phone.post(messages=batch))[0].text


async def test_staff_see_what_became_of_a_reply(phone, admin):
    path = await escalation(phone, admin)
    await admin.post(f"{path}/reply", {"message": "One"})
    seen = [(await delivery(admin))["status"]]
    for status in ("delivered", "read", "delivered", "sent"):
        await phone.report(phone.got[-1], status)
        seen.append((await delivery(admin))["status"])
    assert seen == ["sent", "delivered", "read", "read", "read"] and (await case(admin))["read_through"]
    await admin.post(f"{path}/reply", {"message": "Two"})
    await phone.report(phone.got[-1], "failed", 131026)
    assert await delivery(admin) == {"status": "failed", "detail": "131026: No"}


@pytest.mark.parametrize("known", ["by the clock", "at once", "from a report"])
async def test_a_late_reply_goes_by_template_and_then_in_full(phone, admin, clock, meta, known):
    path, long = await escalation(phone, admin), "Bring these:\n\n" + "a form, " * 200 + "and a photo."
    clock.advance(hours=25 if known == "by the clock" else 1)
    meta.script = [131047] if known == "at once" else []
    await admin.post(f"{path}/reply", {"message": long})
    if known == "from a report":
        await phone.report(phone.got[-1], "failed", 131047)
    await admin.post(f"{path}/reply", {"message": "And come early."})
    [template] = [each for each in phone.got if each.body["type"] == "template"]
    assert template is phone.got[-1] and "Bring these: a form" in template.text
    assert (await delivery(admin))["status"] == "held"
    clock.advance(minutes=1)
    first, second = await phone.send(sticker={"id": "1"})
    assert first.text.endswith(long) and second.text.endswith("And come early.")


async def test_stop_is_honoured_but_not_in_an_emergency(phone, admin):
    path = await escalation(phone, admin)
    assert "START" in (await phone.ask("Stop.")).text
    assert await phone.send(FEE) == await phone.send("STOP") == await phone.send("START", ago=60) == []
    await admin.post(f"{path}/reply", {"message": "Hello"})
    assert len(phone.got) == 2 and "STOP" in (await delivery(admin))["detail"]
    assert "112" in (await phone.ask(URGENT)).text
    assert "Welcome back" in (await phone.ask("start")).text


async def test_the_daily_cap_holds_all_but_emergencies_until_tomorrow(phone, limits, clock, cron, resend):
    clock.set("2027-01-05T20:00+05:30")
    limits(whatsapp_per_day=1)
    await phone.ask(FEE)
    assert await phone.send(OFFICE) == []
    assert "112" in (await phone.ask(URGENT)).text
    assert sum("WhatsApp limit" in str(mail) for mail in resend.sent) == 1
    clock.advance(hours=5)
    await cron("maintain")
    assert len(phone.got) == 3 and "Saturdays" in phone.got[-1].text


async def test_the_quota_is_the_web_chats_and_its_end_is_told_once(phone, member, limits):
    limits(paid_per_day=2)
    await member.ask(FEE)
    await phone.ask(OFFICE)
    assert "₹500" not in (await phone.ask(FEE)).text
    assert await phone.send(FEE) == []
    assert "112" in (await phone.ask(URGENT)).text


async def test_a_stranger_is_told_how_to_join_once_a_day_and_helped_in_danger(
    phones, services, clock, on_call
):
    allow_guests(services, False)
    stranger = phones("919811111111")
    assert "do not know this number" in (await stranger.ask(FEE)).text
    assert await stranger.send(FEE) == []
    reply = await stranger.ask(f"{URGENT}. {FEE}")
    assert "112" in reply.text and "₹500" not in reply.text
    assert "URGENT" in phones("919876543210").got[0].text
    clock.advance(days=1)
    await stranger.ask(FEE)


async def test_a_guest_reads_only_public_articles_and_needs_no_number(phones, services):
    allow_guests(services)
    public = Article(
        id="hall", language="en", title="Hall rent", content="Hall rent is ₹900 a day.", public=True
    )
    await store.save(services, [public])
    guest = phones(user_id="IN.1234567")
    assert "₹900" in (await guest.ask("What is the hall rent?")).text
    assert guest.got[0].body["recipient"] == "IN.1234567"


async def test_a_code_links_a_phone_once_and_for_a_while(phones, paid, services, clock):
    allow_guests(services, False)
    mine, other = phones("919822222222"), phones("919833333333")
    old = (await paid.post("/chat/whatsapp")).json()["code"]
    clock.advance(minutes=16)
    assert "too old" in (await mine.ask(old)).text
    link = (await paid.post("/chat/whatsapp")).json()
    assert link["url"] == f"https://wa.me/917000000000?text={link['code']}"
    assert "Paid Member" in (await mine.ask(link["code"].lower())).text
    assert "too old" in (await other.ask(link["code"])).text
    assert "₹500" in (await mine.ask(FEE)).text
    assert (await paid.get("/chat/whatsapp")).json()["number"] == "919822222222"
    await paid.request("DELETE", "/chat/whatsapp")
    assert "₹500" not in (await mine.ask(FEE)).text


async def test_the_letters_of_a_code_do_not_choose_the_language(phones):
    assert "too old" in (await phones("919822222222").ask("LINK-THAWKHHAWN")).text


async def test_a_number_that_is_taken_away_or_shared_is_nobodys(phone, member, admin, person, services):
    allow_guests(services, False)
    path = await escalation(phone, admin)
    await admin.post("/admin/members", {"id": str(member.id), "whatsapp": "+91 98444 44444"})
    await admin.post(f"{path}/reply", {"message": "Private"})
    assert len(phone.got) == 1 and (await delivery(admin))["status"] == "failed"
    await person(whatsapp=NUMBER), await person(whatsapp=NUMBER)
    assert "do not know this number" in (await phone.ask(FEE)).text


async def test_what_a_listed_member_asked_is_theirs_when_they_sign_in(phones, admin, client):
    await admin.post("/admin/members", {"email": "new@example.org", "plan": "paid", "whatsapp": NUMBER})
    phone, id = phones(NUMBER), uuid4()
    await phone.ask(FEE)
    account = desk.Person(client, id, desk.token(id, email="new@example.org"))
    await account.get("/chat/me")
    await phone.ask(OFFICE)
    assert len((await account.get("/chat/conversations")).json()["conversations"]) == 1
    assert len((await case(admin))["messages"]) == 4


async def test_without_a_model_staff_can_play_a_voice_note_until_it_is_erased(
    phone, meta, admin, member, services
):
    picture = BytesIO()
    Image.new("RGB", (40, 40)).save(picture, "PNG")
    meta.files = {"1": b"OggS voice", "2": picture.getvalue()}
    assert (
        "type your question"
        in (await phone.ask(audio={"id": "1", "mime_type": "audio/ogg; codecs=opus"})).text
    )
    assert "₹500" in (await phone.ask(image={"id": "2", "mime_type": "image/png", "caption": FEE})).text
    assert "type your question" in (await phone.ask(image={"id": "gone"})).text
    files = (await case(admin))["whatsapp"]["media"]
    assert sorted(files.values()) == ["audio/ogg", "image/jpeg"]
    path = next(f"/admin/messages/{id}/media" for id in files if files[id] == "audio/ogg")
    assert (await admin.get(path)).content == b"OggS voice"
    assert (await member.get(path)).status_code == 403
    await admin.request("DELETE", f"/admin/members/{member.id}")
    for table in ("chats", "inbox", "outbox", "media"):
        assert await services.db.value(f"select count(*) from helpdesk.whatsapp_{table}") == 0


async def test_a_model_transcribes_a_voice_note_and_suggestions_are_a_list(gemini, phone, meta):
    meta.files = {"1": b"OggS voice"}
    gemini.script = [Act({"text": FEE}), says("It costs **₹500** a year.")]
    reply = await phone.ask(audio={"id": "1", "mime_type": "audio/ogg; codecs=opus"})
    assert reply.text.startswith(f"I heard: “{FEE}”\n\nIt costs *₹500* a year.")
    assert "audio/ogg" in gemini.generations[0].images[0].values()
    await phone.tap(reply.options[0])
    assert f"<message>\n{reply.options[0]['title']}" in gemini.generations[-1].text


async def test_a_strangers_urgent_voice_note_reaches_staff(gemini, phones, meta, services, on_call):
    allow_guests(services, False)
    meta.files, gemini.script = {"1": b"OggS voice"}, [Act({"text": URGENT})]
    assert "112" in (await phones(NUMBER).ask(audio={"id": "1", "mime_type": "audio/ogg"})).text
    assert URGENT in phones("919876543210").got[0].text


async def test_one_chat_cannot_use_up_the_cap_with_greetings(phone, limits):
    limits(paid_per_day=1)
    assert len(await phone.post(messages=[phone.message("Hello") for _ in range(35)])) == 32
    assert "112" in (await phone.ask(URGENT)).text


async def test_choices_are_a_list_and_a_long_answer_is_still_one_message(phone, services, clock):
    rules = "\n".join(
        f"- Rule {n} of the hostel is that guests sign the book at the gate." for n in range(99)
    )
    reply = TurnReply.model_construct(
        content=rules, sources=[Source(id="a", title="Hostel", language="en", passage="")]
    )
    long = presenting.answer(wording.of(services.desk, "en"), reply, heard="", offer_person=True)
    assert len(long.text) <= 4096 and not long.options
    assert long.text.endswith("Source: Hostel\n\nTo reach a person, send: Talk to a person")

    with amend_search(lambda found: replace(found, confidence=0.2, answer=[])):
        offer = await phone.ask(FEE)
    assert offer.body["interactive"]["type"] == "list" and offer.options[-1]["title"] == "None of these"
    assert (await phone.tap(offer.options[-1])).options[0]["title"] == "Talk to a person"
    clock.advance(days=3)
    assert "Source: " in (await phone.tap(offer.options[0])).text


async def test_retention_forgets_a_number_with_its_conversations(phone, services, clock, cron):
    await phone.ask(FEE)
    for days in (400, 31, 1):
        clock.advance(days=days)
        await cron("maintain")
    assert await services.db.value("select count(*) from helpdesk.whatsapp_chats") == 0


async def test_gupshup_carries_the_same_chat(gupshup, client, clock, member):
    phone = stand_in.Phone(client, None, clock, NUMBER)
    for text in (FEE, "Who won the cricket?"):
        body = stand_in.envelope(messages=[phone.message(text)])
        for _ in range(2):
            await client.post("/hooks/gupshup", params={"secret": CALLBACK_SECRET}, json=body)
    answer, offer = gupshup.messages
    assert (
        "₹500" in answer["body"]
        and answer["type"] == "list"
        and offer["options"][0]["title"] == "Talk to a person"
    )


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("## **Fees**\n\n**One** *two* ~~three~~", "*Fees*\n\n*One* _two_ ~three~"),
        ("| Plan | Fee |\n|-|-|\n| Year | ₹500 |\n| Life | |", "*Plan: Fee*\n- Year: ₹500\n- Life"),
        ("| | |\n|-|-|\n| Phone: | 112 |\n| | |", "- Phone: 112"),
        (
            "| Plan | Fee | Lasts |\n|-|-|-|\n| **Year** | ₹500 | 12 months |\n| | | |\n| Life | | Always |",
            "*Plan: Year*\nFee: ₹500\nLasts: 12 months\n\n*Plan: Life*\nLasts: Always",
        ),
        ("| | A | B |\n|-|-|-|\n| <https://a.org> | 1 | 2 |", "https://a.org\nA: 1\nB: 2"),
        (f"1. {'long ' * 20}one\n2. Short", f"1. {'long ' * 20}one\n\n2. Short"),
        ("[The form](https://a.org/f_1) or <https://a.org>", "The form (https://a.org/f_1) or https://a.org"),
        ("[+91 98450 12345](tel:+919845012345), <a@b.org>", "+91 98450 12345, a@b.org"),
        ("3. Pay\n   - cash\n7. Go", "3. Pay\n  - cash\n7. Go"),
        ("Dial *99*1# \\& wait", "Dial `*99*1#` & wait"),
    ],
)
def test_markdown_is_rewritten(written, shown):
    assert markup.of(written) == shown


def test_a_text_that_opens_with_much_white_space_can_be_cut():
    assert markup.cut(" " * 30 + "Fees", 20) == "…"
