import pytest

from tests.stand_ins.gemini import says

pytestmark = pytest.mark.usefixtures("articles")

FEES = "How much is membership?"


async def test_points_follow_the_kind_of_message(gemini, paid):
    gemini.script = [
        says("It is ₹500 a year.", suggestions=[{"question": "When is the office open?", "passage": 1}]),
        says("On Saturdays."),
        says("", answered=False, topic="ours"),
        says("", answered=False, topic="ours"),
        says("", answered=False, topic="other"),
    ]
    gemini.usually = says("", answered=False, topic="ours")
    earned = {
        "Hello": 1,
        FEES: 3,
        "When is the office open?": 2,
        "Is there a gym?": 5,
        "Who won the chess world championship?": 0,
        "sdfkjh qwrtp zxcvb": 0,
        "My father is in hospital": 0,
        "Hi there": 0,
    }
    assert {message: (await paid.ask(message))["points"] for message in earned} == earned
    rewards = await paid.ask(".rewards")
    assert (rewards["content"], rewards["rate_limit"]["used"]) == ("You have 11 points.", 6)


async def test_neither_a_retry_nor_a_repeat_earns_again_even_after_deleting(free):
    await free.ask(FEES, key="one")
    await free.ask(FEES, key="one")
    await free.request("DELETE", f"/chat/conversations/{free.conversation}")
    await free.start()
    assert (await free.ask(FEES.upper()))["points"] == 0
    assert (await free.get("/chat/me")).json()["points"] == 3


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_a_desk_without_points_gives_none(free):
    assert (await free.ask(FEES))["points"] == 0
    assert "does not give points" in (await free.ask(".rewards"))["content"]
