import re
from string import ascii_uppercase

import pytest

from shared.knowledge import store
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
        found = await find(services, text)
        return (found.answer or found.choices)[0].text

    return ask


async def test_a_quote_is_the_whole_sentences_that_answer(quoted):
    assert await quoted("Can I get a refund?") == (
        "**Refunds**\n\nFees are refunded within 14 days. Write to the treasurer."
    )
    assert (await quoted("Tell me about membership")).startswith("Membership costs ₹500 a year.")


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
    assert "Closed on Monday" in found.answer[0].text


async def first(services, text):
    found = await find(services, text)
    return (found.answer or found.choices)[0]


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


async def test_a_row_is_picked_by_its_letter_even_when_that_is_a_small_word(services, every_way):
    rows = [(f"Gate {letter}", f"Keeper {n}", f"00000 1{n:04}") for n, letter in enumerate(ascii_uppercase)]
    await store.save(services, [article("gates", table(("Gate", "Keeper", "Phone"), rows))])
    for letter in "ADSU":
        assert re.findall(r"Gate (\w) ", (await first(services, f"who keeps Gate {letter}?")).text) == [
            letter
        ]


@pytest.mark.parametrize(
    ("today", "shown"),
    [
        ("2027-03-02", ["Mon–Wed"]),
        ("2027-03-04", ["Fridays"]),
        ("2027-03-06", ["Mon–Wed", "Thursday", "Fridays"]),
    ],
)
async def test_tomorrow_picks_that_weekdays_row_or_else_the_whole_timetable(services, clock, today, shown):
    clock.set(f"{today}T06:00:00Z")
    rows = [("Mon–Wed", "9 am to noon"), ("Thursday", "2 pm to 6 pm"), ("Fridays", "10 am to 4 pm")]
    await store.save(services, [article("hours", table(("Day", "Open"), rows), "Library opening hours")])
    found = await find(services, "is the library open tmrw")
    assert [day for day, _ in rows if day in (found.answer or found.choices)[0].text] == shown


async def test_matching_rows_come_from_the_whole_table_or_the_quote_says_that_it_goes_on(services):
    rows = [
        (f"Tutor {n}", ["Maths", "Physics"][n % 2] if n % 25 else "Latin", "Evenings") for n in range(200)
    ]
    await store.save(services, [article("tutors", table(("Tutor", "Subject", "When"), rows))])
    few, many = await first(services, "list the latin tutors"), await first(services, "list the maths tutors")
    assert (few.text.count("Latin"), few.text.count("Tutor "), few.continues) == (8, 9, False)
    assert few.line.endswith(" · Latin · Evenings")
    assert many.continues and "Physics" not in many.text


async def test_a_list_is_whole_or_says_that_it_goes_on(services):
    def kit(count):
        return "Pack these for the trek:\n\n" + "\n".join(
            f"- Piece number {n} of the usual kit" for n in range(count)
        )

    for count, continues in ((25, False), (90, True)):
        await store.save(services, [article("trek", kit(count))])
        quote = await first(services, "What should I pack for the trek?")
        assert (quote.continues, quote.text.count("Piece") == count) == (continues, not continues)


async def test_a_quote_does_not_stop_at_its_own_heading(services):
    filler = "The library has stood here for many years and is loved by all of us. " * 8
    text = f"{filler}\n\n**Lost books**\n\n{'Tell the librarian, who will ask for its price. ' * 12}"
    await store.save(services, [article("library", text)])
    assert "Tell the librarian" in (await first(services, "lost books")).text


async def test_a_choice_shows_its_heading_and_the_plain_line_that_matches(services):
    text = "## Paying\n\nWe like cash best of all. Dial *99*1# for **mobile banking**, or see [the app](https://a.example)."
    await store.save(services, [article("fees", text)])
    quote = await first(services, "mobile banking")
    assert (quote.heading, quote.line) == ("Paying", "Dial *99*1# for mobile banking, or see the app.")


async def test_a_heading_with_no_text_of_its_own_is_quoted_too(services):
    text = "# Choir\n\n## Practice is every Tuesday\n\n## Extra evenings\n\nWe may meet on a Thursday."
    await store.save(services, [article("choir", text)])
    assert "every Tuesday" in (await first(services, "what day is choir practice")).text
