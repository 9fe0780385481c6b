"""Passages that are near copies of one another, and questions that ask two things or name a day."""

from datetime import date, timedelta

import pytest

from shared.core import desk as desks
from shared.knowledge import store
from shared.search import dates
from tests.knowledge import article, find


@pytest.fixture
def sheet(services):
    """Saves rows of a question sheet."""

    async def save(**rows):
        await store.save(services, [article(id, *row.split(" = ")[::-1]) for id, row in rows.items()])

    return save


async def shown(services, text, language="en", history=()):
    """The ids of the answer, or else None and the first choice's."""
    found = await find(services, text, language, history)
    return [one.result.id for one in found.answer] or [None, *(one.result.id for one in found.choices[:1])]


async def test_a_missing_sibling_is_not_answered_with_another(services, every_way, desk, sheet):
    await sheet(
        one="What is the deposit for Locker 1? = ₹100.", two="What is the deposit for Locker 2? = ₹250."
    )
    await sheet(a="When is Court A free? = Mornings.", b="When is Court B free? = Evenings.")
    assert await shown(services, "deposit for locker 2") == ["two"]
    assert await shown(services, "when is court a free") != ["b"]
    for text in ("What is the deposit for Locker 7?", "when is court f free"):
        assert (await shown(services, text))[0] is None


async def test_another_thing_in_the_same_words_is_not_the_answer(services, every_way, desk, sheet):
    await sheet(chess="Is there a chess class? = Yes, on Fridays at 6 pm.")
    assert await shown(services, "is there any chess class") == ["chess"]
    assert (await shown(services, "Is there a pottery class?"))[0] is None


async def test_not_is_heeded(services, every_way, sheet):
    await sheet(
        local="What is the pool ticket for residents? = ₹40.",
        other="What is the pool ticket for non-residents? = ₹90.",
    )
    text = "## What to wear\n\nCaps and goggles.\n\n## What not to wear\n\nJeans or shoes."
    await store.save(services, [article("dress", text, "Dress at the pool")])
    assert (await shown(services, "I'm not a resident. How much is a pool ticket?"))[-1] == "other"
    assert (await shown(services, "pool ticket for a resident"))[-1] == "local"
    for asked, meant in (
        ("what shouldnt i wear at the pool", "Jeans"),
        ("what should i wear at the pool", "Caps"),
    ):
        found = await find(services, asked)
        assert (found.answer or found.choices)[0].line.startswith(meant)


async def test_the_current_year_is_meant_and_an_old_source_shows_its_year(services, every_way, sheet):
    year = services.today.year
    await sheet(**{f"y{n}": f"Camp fee {year - n} = The camp costs ₹{900 - 100 * n}." for n in (2, 0, 1)})
    await sheet(minutes=f"Minutes of the garden meeting, {year - 9} = The garden budget is ₹7,000.")
    for text, meant in (
        ("camp fee this year", "y0"),
        ("What is the camp fee?", "y0"),
        ("camp fee last year", "y1"),
    ):
        assert (await shown(services, text))[-1] == meant
    assert (await shown(services, f"camp fee {year + 1}"))[0] is None
    old = await find(services, "What is the garden budget this year?")
    assert (old.answer, old.choices[0].dated) == ([], str(year - 9))


async def test_two_questions_get_two_answers_and_never_only_one(services, every_way, desk):
    assert await shown(services, "When is the office open and how much is membership?") == ["office", "fees"]
    assert (await shown(services, "When is the office open and where can I buy a trombone?")) == [
        None,
        "office",
    ]


async def test_a_follow_up_is_not_drawn_to_a_title_that_opens_alike(services, every_way, desk, sheet):
    await sheet(key="How much is a spare key? = ₹85.")
    history = [("user", "Tell me about hiring the hall")]
    assert (await shown(services, "how much is it?", history=history))[-1] == "hall"


async def test_a_new_subject_does_not_inherit_the_last(services, every_way, desk):
    history = [
        ("user", "How much is membership?"),
        ("assistant", "Membership costs ₹500 a year, or ₹5,000 for life."),
    ]
    assert (await shown(services, "how do I pay my electricity bill", history=history))[0] is None


async def test_what_is_on_goes_by_the_dates(services, every_way, sheet, clock):
    clock.set("2027-03-10T12:00+05:30")
    tomorrow, later = services.today + timedelta(1), services.today + timedelta(40)
    await sheet(
        fair=f"Book fair = On {tomorrow.day} {tomorrow:%B %Y}, in the park.",
        past=f"Flower show = On {tomorrow.day} {tomorrow:%B} {tomorrow.year - 1}, in the park.",
        walk=f"Morning walk = Every {tomorrow:%A} at 6 am.",
        play=f"The play = {later:%B} {later.day}, in the hall.",
    )
    assert sorted(await shown(services, "What's on tomorrow?")) == ["fair", "walk"]
    assert (await shown(services, "anything happening today"))[0] is None


@pytest.mark.parametrize(
    ("language", "text", "on"),
    [
        ("en", "on the second Saturday of each month", True),
        ("en", "on the last Saturday of each month", False),
        ("en", "on the second Saturday of June", False),
        ("en", "open on Saturdays", False),
        ("en", "from 8 to 10 January", True),
        ("en", "Jan. 9th, 2027", True),
        ("en", "19 January", False),
        ("en", "2027-01-09", True),
        ("lus", "Inrinni tin", True),
        ("lus", "January ni 9-ah", True),
    ],
)
def test_when_a_passage_says_that_something_is_on(language, text, on):
    calendar = dates.calendar(desks.load("bma"), language)
    assert bool(calendar.first_of([date(2027, 1, 9)], "An event", text)) == on
