import json
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.core import desk
from shared.search import Result
from shared.text.facts import Evidence
from shared.turn.draft import Draft, FailedCheck

DESK = desk.load("bma")
TEXT = "Annual membership costs ₹500."
PASSAGE = Result("fees", "Fees", "en", None, None, None, {}, None, False, False, TEXT, (TEXT,))
HEAD = {"classification": "informational", "answered": True, "sources_used": [1]}


def read(text, cuts):
    """What was shown after each piece, the last being the whole."""
    draft = Draft([PASSAGE], lambda texts: Evidence(DESK, texts, date(2030, 1, 1)))
    edges = [0, *sorted(cut % (len(text) + 1) for cut in cuts), len(text)]
    for start, end in pairwise(edges):
        draft.feed(text[start:end])
        yield draft.text
    draft.finish()
    yield draft.text


WORDS = st.sampled_from(["It costs ₹500.", "Ṭha e!", '"Quoted"', "a\\b", "\n\n- item", "🙂", "Rs. 500", "\t"])
CUTS = st.lists(st.integers(0, 400), max_size=60)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(WORDS, max_size=8), CUTS, st.booleans(), st.permutations([*HEAD, "response"]))
def test_however_a_reply_is_split_only_its_decoded_answer_shows(words, cuts, escaped, order):
    answer = " ".join(["Well,", *words])
    fields = HEAD | {"response": answer}
    shown = list(read(json.dumps({name: fields[name] for name in order}, ensure_ascii=escaped), cuts))
    assert shown[-1] == answer.strip()
    assert all(answer.startswith(text) for text in shown)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(CUTS)
def test_however_it_is_split_a_wrong_figure_never_shows(cuts):
    with pytest.raises(FailedCheck):
        for text in read(
            json.dumps(HEAD | {"response": "Welcome. It costs ₹500,000 a year. Do come."}), cuts
        ):
            assert text in ("", "Welcome.")


def test_a_reply_cannot_change_its_sources_after_the_answer():
    text = json.dumps(HEAD | {"response": "It costs ₹500. Do come."})[:-1] + ', "sources_used": []}'
    with pytest.raises(FailedCheck):
        list(read(text, range(len(text))))


def test_an_answer_may_hold_a_command_in_a_code_block():
    response = "Sign in with:\n\n```sh\nssh door\n```"
    assert [*read(json.dumps(HEAD | {"response": response}), [90, 110])][-1] == response
