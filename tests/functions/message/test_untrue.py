"""What is struck out, or never happened, does not reach a member."""

import json

import pytest

from shared.knowledge import store
from shared.knowledge.article import Article
from tests.stand_ins.gemini import says

pytestmark = pytest.mark.usefixtures("articles")


@pytest.mark.parametrize(
    "false", ["It costs ₹120 an hour.", "It costs ₹180. I have passed this to a volunteer."]
)
async def test_a_struck_price_or_a_claimed_action_never_reaches_the_member(gemini, services, free, false):
    court = "The badminton court costs ~~₹120~~ ₹180 an hour."
    await store.save(services, [Article(id="court", language="en", title="Badminton court", content=court)])
    gemini.script = [says(false), says(false)]
    reply = await free.ask("How much is the badminton court?")
    assert (reply["content"], reply["quoted"]) == ("The badminton court costs ₹180 an hour.", True)
    assert "120" not in reply["sources"][0]["passage"]


async def test_what_is_wholly_struck_out_is_no_answer(gemini, services, free):
    shuttle = "~~A free shuttle runs from the station. It leaves hourly.~~"
    await store.save(services, [Article(id="bus", language="en", title="Station shuttle", content=shuttle)])
    gemini.script = [says("It is ₹9."), says("It is ₹9.")]
    reply = await free.ask("Is there a shuttle from the station?")
    assert (reply["answered"], reply["sources"]) == (False, [])
    assert "hourly" not in json.dumps(reply)
