from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.core import desk as desks
from shared.members.scope import Scope
from shared.search import Query, prepare
from shared.search.spelling import Corrector

VOCABULARY = Counter(["ticket", "laser", "membership", "schedule", "point", "kayaks", "block", "parking"])
CORRECTOR = Corrector(desks.load("bma"), "en", SimpleNamespace(vocabulary=VOCABULARY, tagged_nouns={"block"}))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("wen is d nxt class", "when is the next class"),
        ("how 2 get a tkt pls", "how to get a ticket please"),
        ("whats the lazer scheduel", "what is the laser schedule"),
        ("i cant find my membrship", "i can't find my membership"),
    ],
)
def test_short_forms_typos_and_apostrophes_are_mended(typed, meant):
    assert CORRECTOR.mend(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "who is in Block D today",
        "is block d open",
        "a pint",
        "kayak",
        "2 tickets",
        "u.n@tkt.example.org",
        "inkhawm",
    ],
)
def test_names_numbers_addresses_and_rare_words_are_left_alone(text):
    assert CORRECTOR.mend(text) == text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("0123456789₹,.-/ @âṭ", max_size=40))
def test_figures_are_never_changed(text):
    assert CORRECTOR.mend(text) == text


async def test_the_mended_question_is_what_is_embedded(services, desk):
    request = await prepare(
        services, Query("wen is d ofice open", "en"), Scope("members", (), services.today)
    )
    assert request.to_embed == ["when is the office open"]
