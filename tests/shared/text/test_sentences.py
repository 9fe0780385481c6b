import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.text.sentences import Sentences, split


@pytest.mark.parametrize(
    "pieces",
    [
        ["It costs Rs. 5,000 for life. ", "Pay by 5.30 p.m. on Sept. 5 at No. 12, Dr. Rao St. Block B."],
        ["See https://example.org/a.B?c=1. ", "Is it there? ", "**Yes!** ", "A thlâwn e. ", "Ka lawm e."],
        ["Read [the rules. All of them](https://example.org). ", "Then join."],
        ["# Joining\n", "Do this:\n\n", "1. Open the app. ", "Tap Join.\n", "  - Pay.\n", "10. Wait"],
        ["Do this: 1. Tap Next. ", "2. Pay."],
        ["| Plan | Note |\n", "|---|---|\n", "| Life | Once. No renewal |\n", "Ask us."],
        ["The fee is Rs.\n5,000 or ₹1\nlakh.\n", "Ask us."],
        ["How many? 20. ", "No more."],
        [],
    ],
)
def test_cuts_fall_between_sentences_and_never_inside_a_fact(pieces):
    assert split("".join(pieces)) == pieces


def test_a_sentence_is_released_as_soon_as_the_next_begins():
    sentences = Sentences()
    assert sentences.feed("It is Rs. ") == []
    assert sentences.feed("500. P") == ["It is Rs. 500. "]
    assert sentences.finish() == ["P"]
    assert sentences.finish() == []


PARTS = [
    "Rs.",
    "5",
    "1.",
    "12)",
    "p.m.",
    "Yes",
    "no",
    ".",
    "?",
    " ",
    " ",
    "\n",
    "-",
    "*",
    "|",
    "[",
    "]",
    "`",
    "#",
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join) | st.text(), st.integers(1, 7))
def test_pieces_join_back_and_do_not_depend_on_the_deltas(text, size):
    sentences = Sentences()
    streamed = [piece for at in range(0, len(text), size) for piece in sentences.feed(text[at : at + size])]
    streamed += sentences.finish()
    assert "".join(streamed) == text
    assert streamed == split(text)
