from hypothesis import given, settings
from hypothesis import strategies as st

from shared.alerts import texts


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \t\r\n\x85\u2028\u202e")))
def test_any_words_fit_a_subject_and_a_quotation(words):
    line = texts.line(words, 40)
    assert len(line) <= 40 and len(line.splitlines()) <= 1
    assert not any(mark in line for mark in ("\t", "  ", "\u202e", "\x00"))
    assert all(each.startswith("> ") for each in texts.quote(words).splitlines())


def test_ordinary_words_are_left_alone():
    words = "Ka pa a ṭha lo. I paid ₹500.50 on 3.4.2026, e.g. by UPI. Call 98765 43210 👨‍👩‍👧"
    assert texts.line(words, 200) == words
