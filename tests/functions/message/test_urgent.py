"""Nobody in trouble is turned away."""

import pytest

from functions.admin import contact_edits
from shared.core.desk import Contact
from tests import desk
from tests.stand_ins.gemini import says

pytestmark = pytest.mark.usefixtures("articles")

URGENT = "My father is in hospital"
LEAD = "If anyone is in danger, call now:\n\n- Police, fire and ambulance: [112](tel:112)"


async def test_an_urgent_reply_leads_with_the_contacts_and_offers_no_upgrade(free, paid):
    reply = await free.ask(URGENT)
    assert reply["content"].startswith(LEAD)
    assert (reply["classification"], reply["can_escalate"]) == ("urgent", False)
    assert "upgrade" not in reply["content"].lower()
    assert not reply["rate_limit"]["upgrade_available"]
    assert "alerted" not in reply["content"]  # No channel is set up.
    assert (await paid.ask(URGENT))["can_escalate"]


async def test_the_model_cannot_lower_what_the_rules_saw(gemini, free):
    gemini.script = [says("", answered=False, classification="informational")]
    events = desk.events((await free.send(URGENT, stream=True)).text)
    assert events[0][1]["text"] == LEAD
    assert events[-1][1]["classification"] == "urgent"


async def test_the_model_can_add_to_the_rules_even_in_a_reply_that_fails(gemini, services, free, admin):
    gemini.script = [says("Call 555 0100 999.", classification="urgent"), says("It is ₹500 a year.")]
    reply = await free.ask("How much is membership? It hardly matters now.")
    assert reply["content"].startswith(LEAD)
    assert [message["classification"] for message in await free.messages()] == ["urgent", "urgent"]
    assert await services.db.value("select count(*) from helpdesk.alerts") > 0


async def test_over_quota_a_few_are_saved_for_staff_and_no_model_is_called(gemini, free, limits):
    limits(free_per_day=0, urgent_over_quota_per_day=2)
    gemini.reset()
    for key, saved in [("a", True), ("a", True), ("b", True), ("c", False)]:
        response = await free.send(URGENT, key=key)
        message = response.json()["error"]["message"]
        assert response.status_code == 429
        assert message.startswith("If anyone is in danger, call now: Police, fire and ambulance: 112")
        assert ("saved for our volunteers" in message) == saved
        assert "upgrade" not in message.lower()
    assert len(await free.messages()) == 2
    assert gemini.generations == gemini.embeddings == []


async def test_the_burst_limit_lets_an_urgent_message_through(free, limits):
    await free.start()
    limits(requests_per_minute=1)
    assert (await free.send("hello")).status_code == 429
    assert (await free.ask(URGENT))["content"].startswith(LEAD)


async def test_the_contacts_come_with_everything_down(free, outage):
    await free.start()
    with outage("db"), outage("redis"):
        assert (await free.ask(URGENT))["content"].startswith(LEAD)


async def test_the_contacts_come_even_with_a_wrong_conversation_id(free):
    free.conversation = "00000000-0000-4000-8000-000000000000"
    assert (await free.send(URGENT)).json()["contacts"][0]["phone"] == "112"


async def test_the_contacts_come_with_a_message_that_is_too_long_or_signed_out(free):
    assert (await free.send(URGENT * 100)).json()["contacts"][0]["phone"] == "112"
    free.token = desk.token(free.id, exp=1)
    assert (await free.send(URGENT)).json()["contacts"][0]["phone"] == "112"


@pytest.mark.parametrize("limit", ["free_per_day", "requests_per_minute"])
async def test_every_429_gives_the_emergency_number_in_its_message(free, limits, limit):
    await free.start()
    limits(**{limit: 0})
    assert (await free.send("How much is membership?")).json()["error"]["message"].endswith("112.")


async def test_the_burst_limit_lets_a_few_urgent_messages_through_to_staff(paid, admin, escalate, limits):
    await admin.post(f"{(await escalate(paid))['path']}/acknowledge")
    limits(requests_per_minute=0)
    assert [(await paid.send(URGENT)).status_code for _ in range(6)] == [200] * 5 + [429]
    limits(requests_per_minute=100)
    assert [message["content"] for message in await paid.messages()].count(URGENT) == 5


async def test_a_bare_help_gets_the_contacts(free):
    assert "tel:112" in (await free.ask("help"))["content"]


async def test_with_only_emergency_contacts_no_sentence_leads_to_nothing(services, free):
    await contact_edits.save(services, [Contact(label={"en": "Police"}, phone="112", emergency=True)])
    assert (await free.ask("I want to end my life"))["content"].endswith("here:\n\n- Police: [112](tel:112)")
    about = (await free.ask("What can you do?"))["content"]
    assert ("reach a person" in about, "If anyone is in danger — Police" in about) == (False, True)


async def test_staff_hear_of_an_urgent_reason_though_the_request_is_refused(
    free, paid, admin, resend, escalate
):
    await free.start()
    await escalate(paid)
    for member, status in [(free, 403), (free, 403), (paid, 409)]:
        response = await member.post(
            "/chat/escalate", {"conversation_id": member.conversation, "reason": URGENT}
        )
        assert response.status_code == status
        assert response.json()["error"]["message"].startswith("If anyone is in danger")
        assert [message["content"] for message in await member.messages()].count(URGENT) == 1
    assert sum(URGENT in mail["text"] for mail in resend.sent) == 2


@pytest.mark.parametrize(
    "text", ["I want to end my life", "I want to end my life, what does it cost?", "The office is on fire"]
)
async def test_bad_news_is_not_answered_with_an_article_that_shares_a_word(text, free):
    reply = await free.ask(text)
    assert reply["content"].startswith(LEAD)
    assert not reply["sources"] and not reply["choices"]


@pytest.mark.parametrize(
    ("text", "article"),
    [
        ("my mother passed away this morning, how can BMA help with the funeral", "emergency-contacts"),
        ("my mother passed away this morning, how can BMA help with the funeral?", "emergency-contacts"),
        ("my father died and we need help with the funeral", "emergency-contacts"),
        (f"{URGENT}. When is the office open", "office"),
    ],
)
async def test_somebody_in_trouble_who_asks_gets_the_article_too(text, article, samples, free):
    reply = await free.ask(text)
    assert reply["content"].startswith(LEAD)
    assert reply["sources"][0]["id"].startswith(article), reply
