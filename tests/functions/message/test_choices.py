"""When search is unsure the member is offered passages, and taking one is free."""

import asyncio
from dataclasses import replace

import pytest

from shared.knowledge import store
from shared.knowledge.article import Article
from tests import desk
from tests.conftest import ARTICLES
from tests.stand_ins.gemini import says
from tests.unsure import amend_search, unsure  # noqa: F401

pytestmark = pytest.mark.usefixtures("articles", "unsure")

FEES = "How much is membership?"


async def take(member, offer, **options):
    choice = offer["choices"][0]
    return await member.ask(choice["label"], choice=choice["id"], **options)


async def gaps(admin):
    return [gap["questions"][0]["text"] for gap in (await admin.get("/admin/gaps")).json()["gaps"]]


async def test_a_preview_shows_no_marks_around_a_links_words(services, free):
    content = "Ask about kayaks in our [*Discord*](https://example.org/chat) channel."
    await store.save(services, [Article(id="kayaks", language="en", title="Kayaks", content=content)])
    offer = await free.ask("Where do I ask about kayaks?")
    assert offer["choices"][0]["preview"] == "Ask about kayaks in our Discord channel."


async def test_choices_are_streamed_readable_as_text_and_kept_in_history(free):
    *_, (_, delta), (_, offer) = desk.events((await free.send(FEES, stream=True)).text)
    assert (offer["answered"], offer["sources"], offer["suggestions"]) == (False, [], [])
    first = offer["choices"][0]
    assert (first.keys(), first["label"]) == ({"id", "label", "preview"}, "Membership fees")
    assert f"1. **Membership fees**: {first['preview']}" in offer["content"]
    assert delta["html"] == offer["html"]

    reply = await take(free, offer)
    assert "₹500" in reply["content"]
    assert (reply["answered"], reply["quoted"], reply["sources"][0]["id"]) == (True, True, "fees")
    _, offered, _, given = await free.messages()
    assert (offered["choices"], given["choice"]) == (offer["choices"], first["id"])
    assert given["sources"] == reply["sources"]


async def test_taking_one_is_free_once_and_without_points_even_with_no_messages_left(free, limits, services):
    limits(free_per_day=1)
    offer = await free.ask(FEES)
    replies = await asyncio.gather(*(take(free, offer, key="tap") for _ in range(3)))
    assert len({reply["message_id"] for reply in replies}) == 1
    assert (len(await free.messages()), await free.used()) == (4, 1)
    assert (offer["points"], replies[0]["points"], (await take(free, offer))["points"]) == (3, 0, 0)
    other = await free.send(offer["choices"][0]["label"], key="tap", choice="none")
    assert other.status_code == 409
    taken = await services.db.one(
        """select content, article_id, t.language, passage
           from helpdesk.taken_choices t join helpdesk.messages m on m.id = t.question_id"""
    )
    assert [*taken.values()] == [FEES, "fees", "en", replies[0]["sources"][0]["passage"]]


async def test_a_choice_is_valid_only_where_it_was_offered_even_from_the_cache(free, paid, services):
    offer = await free.ask(FEES)
    cached = await paid.ask(FEES)
    assert cached["content"] == offer["content"]
    assert "₹500" in (await take(paid, cached))["content"]
    choice = offer["choices"][0]
    theirs = free.conversation
    await free.start()
    for member in (free, paid):
        response = await member.send(choice["label"], choice=choice["id"])
        assert (response.status_code, response.json()["error"]["code"]) == (400, "unknown_choice")
    assert (await paid.send(choice["label"], choice=choice["id"], conversation_id=theirs)).status_code == 404
    assert (await free.send("None of these", choice="none")).status_code == 400
    assert await free.messages() == []


@pytest.mark.parametrize("change", [{"content": "Membership costs ₹650."}, {"active": False}, None])
async def test_a_passage_that_has_changed_or_gone_is_not_shown(free, services, admin, change):
    offer = await free.ask(FEES)
    if change:
        await store.save(services, [ARTICLES[0].model_copy(update=change)])
    else:
        await store.delete(services, "fees")
    reply = await take(free, offer)
    assert "has changed" in reply["content"]
    assert "₹500" not in str(reply)
    assert (reply["answered"], reply["suggestions"], await free.used()) == (False, [FEES], 1)
    assert await gaps(admin) == [FEES]


async def test_a_client_that_shows_only_text_can_send_a_number(paid):
    await paid.ask(FEES)
    assert "₹500" in (await paid.ask("1."))["content"]
    assert (await paid.ask("0"))["choice"] == "none"
    await paid.ask("hello")
    assert ((await paid.ask("1"))["choice"], await paid.used()) == (None, 2)


async def test_a_label_in_english_leaves_a_conversation_in_mizo(free, services):
    title = "Where do I leave my bicycle?"
    await store.save(services, [Article(id="bike", language="en", title=title, content="In the shed.")])
    await free.start("lus")
    reply = await take(free, await free.ask("bicycle shed"))
    assert (reply["language"], reply["content"].startswith("Hei hi Sâp ṭawnga")) == ("lus", True)


async def test_a_label_raises_no_alarm_but_an_urgent_message_sent_with_a_choice_does(free, services):
    title = "My father collapsed: first aid"
    await store.save(services, [Article(id="aid", language="en", title=title, content="Loosen the collar.")])
    offer = await free.ask("loosen collar")
    reply = await take(free, offer)
    assert (reply["classification"], reply["sources"][0]["title"]) == ("informational", title)
    reply = await free.ask("My father collapsed", choice=offer["choices"][0]["id"])
    assert (reply["classification"], reply["choices"]) == ("urgent", [])


async def test_with_a_key_choices_follow_a_model_that_has_no_answer_and_a_follow_up_sees_the_passage(
    gemini, free
):
    gemini.usually = says("", answered=False, topic="ours")
    offer = await free.ask(FEES)
    await free.ask("When is the office open?")
    gemini.reset()
    reply = await take(free, offer)
    assert gemini.generations == gemini.embeddings == []
    with amend_search() as queries:
        await free.ask("And for life?")
    assert queries[0].history[-2:] == [("user", FEES), ("assistant", reply["content"])]
    assert reply["content"] in gemini.generations[0].turns[-2]


async def test_a_question_is_a_gap_unless_one_of_its_choices_helped(free, admin):
    offer = await free.ask(FEES)
    assert await gaps(admin) == [FEES]
    await take(free, offer)
    assert await gaps(admin) == []
    total = (await admin.get("/admin/dashboard")).json()["total"]
    assert [total[name] for name in ("questions", "answered", "offered", "chosen")] == [1, 1, 1, 1]

    refusal = await free.ask("None of these", choice="none")
    assert "office@bma.example.org" in refusal["content"]
    assert (refusal["answered"], await free.used(), await gaps(admin)) == (False, 1, [FEES])

    reply = await take(free, offer)
    said = {"helpful": False, "correction": "It is ₹600."}
    await free.request("PUT", f"/chat/messages/{reply['message_id']}/feedback", json=said)
    (gap,) = (await admin.get("/admin/gaps")).json()["gaps"]
    hints = (await admin.get(f"/admin/gaps/{gap['id']}")).json()["hints"]
    assert [hint["content"] for hint in hints] == [reply["content"], "It is ₹600."]
    assert (await admin.get("/admin/feedback")).json()["feedback"][0]["question"] == FEES


async def test_each_quote_says_if_it_goes_on_or_is_old(free):
    def two_questions(found):
        old = replace(found.choices[0], text="It was ₹300.", dated="2017")
        return replace(found, answer=[replace(found.choices[0], text="- Annual", continues=True), old])

    with amend_search(two_questions):
        reply = await free.ask(FEES)
    assert reply["content"].split("\n\n") == [
        "- Annual",
        "*This is only a part. Open the source for the rest.*",
        "It was ₹300.",
        "*This is from 2017, and may be out of date.*",
    ]
    assert [source["id"] for source in reply["sources"]] == ["fees"]


async def test_i_dont_know_ends_with_the_emergency_contacts_in_one_quiet_line(free):
    with amend_search(lambda found: replace(found, choices=[])):
        html = (await free.ask(FEES))["html"]
    ordinary, quiet = html.split("</ul>")
    assert "mailto:" in ordinary
    assert "tel:112" not in ordinary
    assert quiet.startswith("\n<p><em>")
    assert 'href="tel:112"' in quiet
