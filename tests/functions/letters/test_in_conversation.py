import asyncio
import threading

import pytest

from shared.text import wording
from tests.letters import attached, edit, write
from tests.stand_ins.gemini import Act, says

STORY = "I paid the membership fee of ₹500 twice at Koramangala on 3 March. I want one payment back."
DRAFTED = {
    "subject": "Refund of a fee paid twice",
    "place": "Koramangala",
    "facts": "On 3 March I paid the fee of ₹500 twice.",
    "facts_quote": "paid the membership fee",
    "action": "Please refund one payment.",
    "action_quote": "want one payment back",
    "rules": [1],
}


def drafts(letter=DRAFTED, **act):
    reply = {"answered": False, "sources_used": [], "response": "", "for_letter": True, "letter": letter}
    return Act(reply, **act)


async def letter_of(person):
    return ((await attached(person))["draft"] or {}).get("letter")


async def test_asking_then_agreeing_starts_a_draft_from_what_was_said(gemini, articles, paid, admin):
    await paid.ask(STORY)
    offer = await paid.ask("Please write a letter for me")
    assert (offer["suggestions"], offer["has_letter"], await paid.used()) == (["Yes", "No"], False, 1)
    assert await letter_of(paid) is None

    gemini.script = [drafts()]
    reply = await paid.ask("Yes", key="once")
    assert reply["content"].startswith("Your letter is ready")
    assert (reply["has_letter"], reply["contacts"], len(gemini.generations)) == (True, [], 2)
    assert (await paid.messages())[-1]["answered"] is None  # So it is no gap.
    letter = await letter_of(paid)
    assert (letter["facts"], [rule["id"] for rule in letter["rules"]]) == (DRAFTED["facts"], ["fees"])
    assert STORY not in gemini.generations[-1].instruction
    assert await paid.ask("Yes", key="once") == reply


@pytest.mark.parametrize(
    "messages",
    [
        ["Yes"],
        ["Write a complaint", "No"],
        ["Write a complaint", "No", "Yes"],
        ["Write a complaint", "Ok, when is the office open"],
        ["Write a complaint", "When is the office open?", "Yes"],
        ["I don't want to write a letter", "Yes"],
    ],
    ids=" / ".join,
)
async def test_the_model_cannot_start_a_draft(gemini, articles, paid, messages):
    gemini.usually = drafts()
    for message in [STORY, *messages]:
        await paid.ask(message)
    assert await letter_of(paid) is None
    assert all("<letter>" not in call.text for call in gemini.generations)


async def test_a_question_about_writing_gets_its_answer_and_the_offer(gemini, articles, free, paid):
    for person in (free, paid):  # The second comes from the cache.
        reply = await person.ask("Must I write a letter to get life membership, and what does it cost?")
        assert (reply["sources"][0]["id"], reply["content"].count("Shall I start?")) == ("fees", 1)


async def test_missing_fields_are_asked_for_and_the_draft_grows(gemini, articles, paid):
    await write(paid)
    gemini.script = [drafts({"facts": "I paid twice.", "facts_quote": "paid twice", "place": "Mysore"})]
    reply = await paid.ask("I paid twice")
    assert reply["content"].endswith("\n\n- Where is this?\n- What do you want them to do?")

    gemini.script = [drafts({"place": "Hennur"})]
    await paid.ask("It was in hennur")
    letter = await letter_of(paid)
    assert (letter["facts"], letter["place"]) == ("I paid twice.", "Hennur")


@pytest.mark.parametrize(
    "act", [drafts("a letter"), drafts(DRAFTED | {"place": 7}), drafts(finish="MAX_TOKENS")]
)
async def test_a_broken_draft_is_not_stored(gemini, articles, paid, act):
    before = await write(paid)
    gemini.usually = act
    await paid.ask(STORY)
    assert (await attached(paid))["draft"] == before


async def test_chatter_about_the_letter_is_dropped_and_its_fields_are_kept(gemini, articles, paid):
    await write(paid)
    gemini.usually = says("I have sent your letter.", sources=[], for_letter=True, letter=DRAFTED)
    assert (await paid.ask(STORY))["content"].startswith("Your letter is ready")
    assert len(gemini.generations) == 1


async def test_an_edit_stands_even_when_made_while_the_model_writes(gemini, articles, paid):
    await write(paid, subject="My own subject", rules=[])
    gemini.script = [drafts(hold=(edited := threading.Event()))]
    asking = asyncio.create_task(paid.ask(STORY))
    while not gemini.generations:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await edit(paid, place="My own place")
    edited.set()
    await asking
    letter = await letter_of(paid)
    assert (letter["subject"], letter["place"], letter["rules"]) == ("My own subject", "My own place", [])
    assert letter["facts"] == DRAFTED["facts"]

    await edit(paid, place="")
    gemini.script = [drafts()]
    await paid.ask("Please draft a letter from what I have told you.")
    assert (await letter_of(paid))["place"] == "Koramangala"


async def test_other_messages_get_their_usual_replies_while_a_draft_is_open(gemini, articles, paid):
    await write(paid)
    gemini.script = [says("It is open on Saturdays.", for_letter=False)]
    assert (await paid.ask("When is the office open?"))["content"] == "It is open on Saturdays."
    gemini.usually = Act({"answered": False, "response": "", "for_letter": False})
    assert (await paid.ask("Is there parking?"))["answered"] is False
    for message in ("Thanks", "Ok", "Go ahead", "No"):
        await paid.ask(message)
    assert await paid.used() == 2


async def test_an_urgent_message_is_never_taken_for_a_detail(gemini, articles, paid):
    await write(paid)
    gemini.usually = drafts()
    reply = await paid.ask("My father collapsed and is not breathing")
    assert (reply["classification"], "112" in reply["content"]) == ("urgent", True)


async def test_with_no_model_the_form_is_opened_to_be_filled_by_hand_in_mizo(articles, paid):
    await paid.start("lus")
    assert (await paid.ask("Lehkha min ziah sak rawh"))["suggestions"] == ["Aw", "Aih"]
    reply = await paid.ask("Aw")
    assert (reply["content"].endswith("nangmahin ziak rawh."), reply["sources"]) == (True, [])
    assert (await letter_of(paid))["language"] == "lus"
    assert (reply["rate_limit"]["used"], await paid.used()) == (0, 0)


@pytest.mark.settings(AI_TIER_MODE="tier2_only")
async def test_asking_for_a_draft_that_cannot_be_written_costs_nothing(gemini, articles, free, services):
    await write(free)
    for _more_than_the_quota in range(6):
        reply = await free.ask(wording.of(services.desk, "en")("app_letter.request"))
        assert ("by hand" in reply["content"], reply["remaining_messages"]) == (True, 5)
