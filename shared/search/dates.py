"""The days that a question means by "this weekend", and whether a passage says that something is on then."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from shared.core.desk import Desk
from shared.text import sentences
from shared.text.grammar import rules
from shared.text.tokeniser import search_form, search_words

_YEAR = re.compile(r"(?<![\w₹$€£.,])(?<!Rs )((?:19|20)\d\d)(?:[-–/]((?:20)?\d\d)(?![-/\d]))?(?![\w]|[.,]\d)")
_LAST = 99  # The ordinal "last", as the wording numbers it.


@lru_cache(4096)
def years_in(text: str) -> frozenset[int]:
    """ "2026-27" is two years, and "2025-12" one."""
    years = set()
    for first, then in _YEAR.findall(text):
        years.add(int(first))
        if then and int(then) % 100 == (int(first) + 1) % 100:
            years.add(int(first) + 1)
    return frozenset(years)


class Calendar:
    """One language's words for days. Month names are also read in English, which other languages borrow."""

    def __init__(self, own: dict[str, Any], english: dict[str, Any]) -> None:
        self.months = _numbered(english, "months") | _numbered(own, "months")
        self._weekdays = _numbered(english, "weekdays") | _numbered(own, "weekdays")
        self._ordinals = _numbered(own, "ordinals")
        self._own = own
        phrases = (
            (phrase, span) for span, listed in own.get("times", {}).items() for phrase in listed.split(", ")
        )
        self._spans = dict(sorted(phrases, key=lambda pair: -len(pair[0])))

    def asked(self, words: list[str], today: date) -> tuple[set[int], tuple[date, ...], list[str]]:
        """The years and the days that a question names, and its other words."""
        line = f" {' '.join(words)} "
        years, days = set(years_in(line)), list[date]()
        for phrase, span in self._spans.items():
            if f" {phrase} " in line:
                line = line.replace(f" {phrase} ", " ")
                if span.endswith("year"):
                    years.add(today.year + {"last_year": -1, "next_year": 1}.get(span, 0))
                else:
                    days += _days(span, today)
        rest = line.split()
        for word in rest:
            if word in self._weekdays and len(word) > 3:
                days.append(today + timedelta((self._weekdays[word] - today.isoweekday()) % 7))
        return years, tuple(sorted(set(days))), [word for word in rest if word not in self._weekdays]

    def words_for(self, days: Sequence[date]) -> list[str]:
        """The words of which a passage about any of these days has at least one."""
        months, weekdays = {day.month for day in days}, {day.isoweekday() for day in days}
        names = [name for name, number in self.months.items() if number in months]
        names += [name for name, number in self._weekdays.items() if number in weekdays]
        return [*names, *{str(day.year) for day in days}]

    def weekdays_in(self, text: str) -> set[int]:
        """Those that a timetable's row names, with Monday as 1. "Mon–Fri" is five."""
        found = set[int]()
        for first, last in self._weekday_spans.findall(search_form(text)):
            start = self._weekdays[first]
            found |= {(start + n - 1) % 7 + 1 for n in range((self._weekdays[last or first] - start) % 7 + 1)}
        return found

    def first_of(self, days: Iterable[date], title: str, text: str) -> date | None:
        """The first of these days on which the passage says that something happens."""
        years, said = years_in(title), [search_form(one) for one in (title, *sentences.split(text))]
        cancelling = set(self._own.get("cancelled", "").split())
        off = [one for one in said if not cancelling.isdisjoint(search_words(one))]
        on = [one for one in said if one not in off]
        for day in days:
            if self._is_on(day, "\n".join(on), years) and not self._is_on(day, "\n".join(off), years):
                return day
        return None

    def _is_on(self, day: date, text: str, years: frozenset[int]) -> bool:
        if day.isoformat() in text:
            return True
        if years and day.year not in years:
            return False
        for found in self._dated.finditer(text):
            month = self.months[found["month"] or found["month_first"]]
            numbers = [int(number) for number in re.findall(r"\d+", found["days"] or found["days_last"])]
            in_year = int(found["year"] or day.year) == day.year
            if in_year and month == day.month and numbers[0] <= day.day <= numbers[-1]:
                return True
        for found in self._repeating.finditer(text):
            nth = self._ordinals.get(found["nth"] or found["nth_last"] or "")
            is_nth = nth == (day.day + 6) // 7 or (nth == _LAST and (day + timedelta(7)).month != day.month)
            every = not nth and (found["every"] or found["every_last"])
            month = self.months.get(found["month"] or "", day.month)
            if (
                self._weekdays[found["weekday"]] == day.isoweekday()
                and month == day.month
                and (is_nth or every)
            ):
                return True
        return False

    @cached_property
    def _dated(self) -> re.Pattern[str]:
        month, number = _any(self.months), r"\d\d?(?:st|nd|rd|th)?"
        joining = _any(search_words(f"{self._own.get('to', '')} {self._own.get('and', '')}"))
        days = rf"{number}(?: ?(?:-|–|{joining}) ?{number})?"
        return re.compile(
            rf"\b(?:(?P<days>{days}) (?:of )?(?P<month>{month})|(?P<month_first>{month})\.? (?:ni )?"
            rf"(?P<days_last>{days}))\b(?:,? (?P<year>\d{{4}}))?"
        )

    @cached_property
    def _weekday_spans(self) -> re.Pattern[str]:
        weekday, to = rf"\b({_any(self._weekdays)})\b", _any(search_words(self._own.get("to", "")))
        return re.compile(rf"{weekday}(?:\.? ?(?:-|–|{to}) ?{weekday})?")

    @cached_property
    def _repeating(self) -> re.Pattern[str]:
        every, nth = _any(self._own.get("every", "").split()), _any(self._ordinals)
        return re.compile(
            rf"\b(?:(?P<every>{every}) )?(?:(?P<nth>{nth}) )?(?P<weekday>{_any(self._weekdays)})\b"
            rf"(?: (?P<nth_last>{nth})| (?P<every_last>{every})| \w\w (?P<month>{_any(self.months)})\b)?"
        )


_calendars: dict[tuple[Path, str], Calendar] = {}


def calendar(desk: Desk, language: str) -> Calendar:
    key = (desk.folder, language)
    if key not in _calendars:
        _calendars[key] = Calendar(rules(desk, language), rules(desk, "en"))
    return _calendars[key]


def _days(span: str, today: date) -> Iterator[date]:
    monday = today - timedelta(today.weekday())
    next_month = (today.replace(day=1) + timedelta(32)).replace(day=1)
    first, last = {
        "today": (today, today),
        "tomorrow": (today + timedelta(1), today + timedelta(1)),
        "this_weekend": (monday + timedelta(5), monday + timedelta(6)),
        "next_weekend": (monday + timedelta(12), monday + timedelta(13)),
        "this_week": (today, monday + timedelta(6)),
        "next_week": (monday + timedelta(7), monday + timedelta(13)),
        "this_month": (today, next_month - timedelta(1)),
        "next_month": (next_month, (next_month + timedelta(32)).replace(day=1) - timedelta(1)),
    }[span]
    return (day for n in range((last - first).days + 1) if (day := first + timedelta(n)) >= today)


def _numbered(language_rules: dict[str, Any], table: str) -> dict[str, int]:
    return {
        search_form(name).strip(" ."): int(number)
        for number, names in language_rules.get(table, {}).items()
        for name in names.split(",")
    }


def _any(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "$^"
