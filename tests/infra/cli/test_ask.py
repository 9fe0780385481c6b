import pytest

from tests.unsure import unsure  # noqa: F401


@pytest.mark.usefixtures("articles", "unsure")
async def test_choices_are_listed_and_one_can_be_taken(helpdesk):
    question = "How much is membership?"
    status, printed = await helpdesk("ask", question)
    assert status == 0
    assert "1. Membership fees\n" in printed
    assert "Source:" not in printed
    status, printed = await helpdesk("ask", question, "--choice", 1)
    assert "₹500" in printed
    assert "Source: Membership fees (fees)" in printed
