"""One spelling for text that people type in several ways. For matching only: never show it."""

import re
import unicodedata

# Latin accents only: in other scripts a combining mark is a vowel.
_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0f\ufeff]")
_PLAIN_MARKS = (
    (re.compile("[‘’‚ʼ′]"), "'"),
    (re.compile("[“”„]"), '"'),
    (re.compile("[\u2010-\u2015\u2212]"), "-"),
)
# Python does not count the vowel signs of Indian scripts as letters.
WORD = r"[\w\u0900-\u0963\u0966-\u0dff]+"
_WORD = re.compile(WORD)
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def plain(text: str) -> str:
    """Without diacritics, invisible characters, curly quotes or long dashes, but with its capitals."""
    if text.isascii():
        return text
    text = _UNSEEN.sub("", unicodedata.normalize("NFKD", text))
    for pattern, mark in _PLAIN_MARKS:
        text = pattern.sub(mark, text)
    return text


def fold(text: str) -> str:
    return plain(text).casefold()


def unquoted(text: str) -> str:
    """Folded, and without the apostrophes that people leave out: don't and dont, te'n and ten."""
    return fold(text).replace("'", "").replace("_", " ")


def words(text: str) -> list[str]:
    return _WORD.findall(unquoted(text))


def question_key(text: str) -> str:
    """Equal for repeats of one question. It has no word breaks, since Mizo writers disagree on them."""
    return _SPACE.sub("", " ".join(fold(text).split())).rstrip(".?!,;:।")
