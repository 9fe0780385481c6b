"""Phone numbers, e-mail addresses and ID numbers, known by their shape in any language."""

import re
import unicodedata

from shared.text.unicode import normalised

_EMAIL = re.compile(
    r"[\w.+-]+(?:@|\ ?[(\[]at[)\]]\ ?)[^\W\d][\w.-]*|[\w.+-]+\ ?@\ ?[\w-]+\.[^\W\d]{2,}[\w.]*", re.IGNORECASE
)
# Long figures that identify nobody.
_HARMLESS = re.compile(
    r"""(?<![\w+])(?<!\d[.,/-])
        (?: (?:[0-2]?\d|3[01])([-/.])(?:[0-2]?\d|3[01])\1(?:19|20)?\d\d     # A date.
          | (?:19|20)\d\d([-/.])[01]?\d\2[0-3]?\d
          | (?:19|20)\d\d\ ?[-/]\ ?(?:19|20)?\d\d                           # A span of years.
          | [0-2]?\d[.:][0-5]\d (?:\ ?-\ ?[0-2]?\d[.:][0-5]\d)?             # A time, or two.
          | [1-9]\d{0,2} (?:,\d{2,3})* ,\d{3} (?:\.\d\d)?                   # An amount with its separators.
          | [1-9]\d{0,2} (?:\.\d{3}){1,2} (?:\.000)?
          | (?<!\d\ ) [1-9]\d{0,2}0{3,5} (?:-[1-9]\d{0,2}0{3,5})? (?!\ \d)  # A round amount, or two.
        ) (?![.,/-]?\d)""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[^\W\d]{0,5}\+?\(?\d(?:[ ().\-/]{0,3}\d){6,}")
# Letters and digits in turn, as on a tax card or a number plate.
_CODE = re.compile(
    r"\b[a-z]{2,5}\d{4,}[a-z]\w*|\b[a-z]{2}[ -]?\d\d[ -]?[a-z]{1,2}[ -]?\d{4}\b", re.IGNORECASE
)
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212_"), "-")


def find(text: str) -> str | None:
    """The first such detail in a text."""
    text = "".join(each for each in normalised("NFKC", text) if unicodedata.category(each) != "Cf")
    figures = _HARMLESS.sub(";", text.translate(_DASHES))
    found = _EMAIL.search(text) or _CODE.search(text) or _NUMBER.search(figures)
    return found[0] if found else None
