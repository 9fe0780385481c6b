import pytest

from shared.core import desk
from shared.text.detect import clear_language_of, language_of

BMA = desk.load("bma")


@pytest.mark.parametrize(
    ("text", "language", "clear"),
    [
        ("Is there a meetup in Aizawl?", "en", True),
        ("When is Chapchar Kut?", "en", True),
        ("wen is nxt meetup", "en", True),
        ("Annual membership renewal fee engzat nge?", "lus", True),
        ("ticket cancel theih em", "lus", True),
        ("Hei hi en rawh https://example.org/how-to-pay-the-fee-for-this-year", "lus", True),
        ("How much is the fee, min hrilh rawh", "en", False),
        ("annual membership renewal fees engzat", "lus", False),
        ("inkhawm hun", "lus", False),
        ("pawisa", "lus", False),
        ("rent a car", "en", False),
        ("withdraw", "en", False),
    ],
)
def test_a_text_tells_its_language_whatever_was_expected(text, language, clear):
    assert {language_of(BMA, text, expected) for expected in (None, "en", "lus")} == {language}
    assert clear_language_of(BMA, text) == (language if clear else None)


@pytest.mark.parametrize("text", ["hall man", "Hi", "500", "👍", ""])
def test_a_text_that_could_be_either_is_in_the_expected_language_or_the_desks_first(text):
    assert [language_of(BMA, text, expected) for expected in ("lus", "en", None)] == ["lus", "en", "en"]


def test_a_desks_own_language_is_learnt_from_its_wording():
    civic = desk.load("civic")
    assert [language_of(civic, text, "en") for text in ("pembakaran sampah", "broken lights")] == ["id", "en"]
    assert clear_language_of(civic, "Bagaimana cara melaporkan jalan rusak?") == "id"
