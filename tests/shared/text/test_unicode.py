import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from shared.text.unicode import normalised


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["a\u0302", "t\u0323\u0302", "ṭ", "क्\u093c", "ﬁ", " ", "─" * 40 + " "]),
        min_size=100,
        max_size=200,
    )
)
def test_ordinary_text_is_normalised_as_python_does_it(pieces):
    for form in ("NFC", "NFKD"):
        assert normalised(form, "".join(pieces)) == unicodedata.normalize(form, "".join(pieces))


def test_a_tall_stack_of_accents_is_sorted_only_in_short_runs():
    assert normalised("NFKD", "a" + "\u0301\u0323" * 300) == "a" + ("\u0323" * 15 + "\u0301" * 15) * 20
