import pytest

from shared.knowledge import store
from shared.search import Query, quote
from tests.knowledge import article, find

ROWS = "\n".join(
    f"| Clinic {name} | 080 555 01{n:02} |" for n, name in enumerate(["Rose"] * 40 + ["Lotus", "Iris"])
)
GUIDE = f"""Membership costs ₹500 a year. It is open to all.

{"The association has a long and happy history. " * 20}

## How to renew

Renewing takes three steps:

1. Open the app. Sign in if it asks.
2. Choose Renew.
3. Pay by card.

## Refunds

Fees are refunded within 14 days. Write to the treasurer.

## Clinics

| Name | Phone |
|---|---|
{ROWS}
"""


@pytest.fixture
async def quoted(services):
    await store.save(services, [article("guide", GUIDE, "Membership")])

    async def ask(text):
        return quote(services.desk, Query(text, "en"), await find(services, text)).text

    return ask


async def test_a_quote_is_the_whole_sentences_that_answer(quoted):
    assert await quoted("Can I get a refund?") == (
        "**Refunds**\n\nFees are refunded within 14 days. Write to the treasurer."
    )
    assert await quoted("Tell me about membership") == "Membership costs ₹500 a year. It is open to all."


async def test_steps_are_quoted_whole_with_their_lead(quoted):
    text = await quoted("How do I renew?")
    assert text.endswith(
        "three steps:\n\n1. Open the app. Sign in if it asks.\n2. Choose Renew.\n3. Pay by card."
    )


async def test_a_row_is_quoted_under_its_column_names(quoted):
    assert await quoted("phone of the Lotus clinic") == (
        "**Clinics**\n\n| Name | Phone |\n|---|---|\n| Clinic Lotus | 080 555 0140 |"
    )


async def test_an_article_that_is_only_a_heading_is_still_quoted(services):
    await store.save(services, [article("closed", "# Closed on Monday")])
    found = await find(services, "closed")
    assert "Closed on Monday" in quote(services.desk, Query("closed", "en"), found).text
