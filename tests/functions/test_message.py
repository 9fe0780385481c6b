"""A turn with no AI key: quoted answers, small talk, languages and bad input."""

import pytest

pytestmark = pytest.mark.usefixtures("articles")

FEES = "How much is membership?"


async def test_a_question_gets_a_quote_and_its_source(free):
    reply = await free.ask(FEES)
    assert "₹500" in reply["content"]
    assert [(source["id"], source["title"], source["category"]) for source in reply["sources"]] == [
        ("fees", "Membership fees", "membership")
    ]
    assert (reply["answered"], reply["quoted"], reply["tier"]) == (True, True, 2)
    assert (reply["classification"], reply["can_escalate"]) == ("informational", False)
    assert reply["remaining_messages"] == reply["rate_limit"]["remaining"] == 4
