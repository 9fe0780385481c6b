"""Column names, dates, lists and yes-or-no, as people type them."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from shared.core.errors import Invalid
from shared.text.unicode import normalised

LANGUAGES = {"en": "en", "eng": "en", "english": "en", "lus": "lus", "mizo": "lus", "lushai": "lus"}
LANGUAGES |= {"hi": "hi", "hindi": "hi", "hi-latn": "hi-Latn", "hinglish": "hi-Latn"}

_YES = {"true", "t", "yes", "y", "1", "on", "x", "✓", "aw"}
_NO = {"false", "f", "no", "n", "0", "off", "aih"}
_TIME = r"(?:[T ,]+\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}")
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y", "%d %B %y")


def slug(text: str) -> str:
    """Lower-case words joined by hyphens. Latin letters lose their accents; other scripts stay whole."""
    plain = re.sub("[\u0300-\u036f'’]", "", normalised("NFKD", text).casefold())
    kept = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in plain)
    return normalised("NFC", "-".join(kept.split()))


@lru_cache(maxsize=1024)
def key(name: str) -> str:
    """`Valid Until`, `validUntil` and `valid-until` are all `valid_until`."""
    return slug(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name[:100])).replace("-", "_")


def synonyms(**names: str) -> dict[str, str]:
    return {name: meaning for meaning, listed in names.items() for name in listed.split()}


def is_blank(text: str) -> bool:
    """Database exports spell out an empty cell, and people put a dash in one."""
    return text.strip().upper() in ("", "NULL", "\\N", "N/A", "-", "–", "—")


def shown(value: object) -> str:
    """A value, short enough to quote in a message."""
    text = " ".join(value.split()) if isinstance(value, str) else type(value).__name__
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


def some(names: Iterable[object], most: int = 10) -> str:
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def yes_or_no(text: str) -> bool:
    if text.casefold() not in _YES | _NO:
        raise Invalid(f"{shown(text)} is neither yes nor no.")
    return text.casefold() in _YES


def language(text: str) -> str:
    first, _, rest = slug(text).partition("-")  # en-IN is English.
    script = rest.partition("-")[0]
    return LANGUAGES.get(first, first) + ("-Latn" if script == "latn" and first != "en" else "")


def items(text: str, separators: str = r"[,;|\n]") -> list[str]:
    """A list in one cell: typed with commas or semicolons, or exported as a JSON or Postgres array."""
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(text), list):
            return [str(item) for item in listed]
    if text.startswith("{") and text.endswith("}"):
        return next(csv.reader([" ".join(text[1:-1].split())], escapechar="\\"), [])
    return re.split(separators, text)


class Dates:
    """Reads the dates of one file. Its other dates may show whether 01/02/2027 has the day first."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        pairs = [(int(found[1]), int(found[2])) for text in texts if (found := _YEAR_LAST.fullmatch(text))]
        self._day_first = any(first > 12 for first, _ in pairs)
        self._month_first = any(second > 12 for _, second in pairs)

    def read(self, text: str) -> date:
        with suppress(ValueError):
            if found := _YEAR_FIRST.fullmatch(text):
                return date(*map(int, found.groups()))
            if found := _YEAR_LAST.fullmatch(text):
                return self._year_last(text, *map(int, found.groups()))
        words = re.sub(rf"(?<=\d)(?:st|nd|rd|th)\b|^[a-z]+day\b|(?<=sep)t\b|{_TIME}$", "", text[:60].lower())
        for layout in _WITH_MONTH_NAME:
            with suppress(ValueError):
                return datetime.strptime(slug(words).replace("-", " "), layout).date()  # noqa: DTZ007
        raise Invalid(f"{shown(text)} is not a date. Write it as year-month-day, like 2027-03-31.")

    def _year_last(self, text: str, first: int, second: int, year: int) -> date:
        if first != second and max(first, second) <= 12 and self._day_first == self._month_first:
            raise Invalid(
                f"{shown(text)} could have the day or the month first. "
                "Write it as year-month-day, like 2027-03-31."
            )
        day_first = first > 12 or (second <= 12 and self._day_first)
        day, month = (first, second) if day_first else (second, first)
        return date(year + 2000 if year < 100 else year, month, day)
