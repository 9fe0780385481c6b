"""The tokeniser: one spelling for text that people type in several ways. Match it, but never show it.

The rules match `words`. Search stores `search_words`, which are cut finer, so changing how those are made
means indexing every article and fitting search's weights again.
"""

import re

from shared.text.unicode import normalised

# Latin accents only: in other scripts a combining mark is a vowel.
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")
_PLAIN_MARKS = (
    (re.compile("[\u200e\u200f\u202a-\u202e\u2060\ufe0f]"), ""),  # Marks of direction and layout.
    (re.compile("[‘’‚ʼ′]"), "'"),
    (re.compile("[“”„]"), '"'),
    (re.compile("[\u2010-\u2015\u2212]"), "-"),
    (
        re.compile("[\u093c\u0640\u064b-\u0652]"),
        "",
    ),  # Devanagari's dot and Arabic's vowels are often left out.
    (re.compile("\u0901"), "\u0902"),  # Hindi is typed with either nasal sign.
    (re.compile("[\u0964\u0965\u06d4] ?"), ". "),
    (re.compile("\u061f"), "?"),
    (re.compile("[\u060c\u066c]"), ","),
    (re.compile("\u066b"), "."),
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
# Python does not count the vowel signs of Indian scripts as letters.
LETTER = r"(?:[^\W\d_]|[\u0900-\u0963\u0971-\u0dff])"
_IN_WORD = r"[\w\u0900-\u0963\u0966-\u0dff]"
WORD = f"{_IN_WORD}+"
WORD_START, WORD_END = f"(?<!{_IN_WORD})", f"(?!{_IN_WORD})"
_WORD = re.compile(WORD)
# Letters and digits are separate words, so MV82 matches MV-82.
_SEARCH_WORD = re.compile(r"[a-z]{1,40}|\d{1,40}|(?:[^\W\d_a-z]|[\u0900-\u0963\u0971-\u0dff]){1,40}")
_GROUPING_COMMA = re.compile(r",(?<=\d,)(?=\d{2,3}\b)")
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTS_AND_INVISIBLES.sub("", normalised("NFKD", text))


def plain(text: str) -> str:
    """Without diacritics, invisible characters, curly quotes or long dashes, but with its capitals.

    Other scripts' digits and punctuation become those of English.
    """
    if text.isascii():
        return text
    text = unaccented(text)
    for pattern, mark in _PLAIN_MARKS:
        text = pattern.sub(mark, text)
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def fold(text: str) -> str:
    return plain(text).casefold()


def unquoted(text: str) -> str:
    """Folded, and without the apostrophes that people leave out: don't and dont, te'n and ten."""
    return fold(text).replace("'", "").replace("_", " ")


def words(text: str) -> list[str]:
    return _WORD.findall(unquoted(text))


def search_form(text: str) -> str:
    """Without diacritics, capitals or the commas in 1,00,000, but with its other punctuation."""
    return _GROUPING_COMMA.sub("", unaccented(text).casefold())


def search_words(text: str) -> list[str]:
    return _SEARCH_WORD.findall(search_form(text))


def question_key(text: str) -> str:
    """Equal for repeats of one question. It has no word breaks, since Mizo writers disagree on them."""
    return _SPACE.sub("", " ".join(fold(text).split())).rstrip(".?!,;:")
