"""Dates, weekdays and times of day."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from shared.text.facts.fact import Fact, Key, exactly
from shared.text.facts.vocabulary import (
    CLOCK,
    HALF_DAY,
    HALF_DAY_FIRST,
    MONTH,
    NUMBER,
    ORDINAL,
    WEEKDAY,
    Token,
)

_NOON = 12 * 60


def is_year(token: Token) -> bool:
    return len(token.word) == 4 and token.word.isdecimal() and 1500 <= int(token.word) < 2200


def date_fact(text: str, year: int | None, month: int, day: int | None) -> Fact:
    holds: list[Key] = [("date", y, month, d) for y in (year, None) for d in (day, None)]
    holds += [("number", part) for part in (year, day) if part]
    if year:
        holds += [("bare", year), ("dated", month, day)]
        with suppress(ValueError):
            holds.append(("weekday", date(year, month, day or 0).isoweekday()))
    return Fact(text, [("date", year, month, day)], holds)


def dates(text: str, tokens: list[Token]) -> Iterator[Fact]:
    """From "5 March 2027", "March 5-7" or "March"."""
    month = next(int(token.value) for token in tokens if token.role == MONTH)
    numbers = [token for token in tokens if token.role in (NUMBER, ORDINAL)]
    year = next((int(token.value) for token in numbers if is_year(token)), None)
    days = [int(token.value) for token in numbers if not is_year(token)]
    for day in days:
        yield date_fact(text, year, month, day)
    if not days:
        yield date_fact(text, year, month, None)


def weekdays(text: str, tokens: list[Token]) -> Iterator[Fact]:
    """From "Sunday", "Monday to Friday" or "second and fourth Saturday"."""
    days = [int(token.value) for token in tokens if token.role == WEEKDAY]
    between = [("weekday", (days[0] + step - 1) % 7 + 1) for step in range((days[-1] - days[0]) % 7 + 1)]
    for day in days:
        yield Fact(text, [("weekday", day)], [*between])
    for token in tokens:
        if token.role == ORDINAL:
            yield exactly(text, "nth weekday", token.value, days[0])


def times(text: str, tokens: list[Token]) -> Iterator[Fact]:
    """From "5.30 p.m.", "17:30", "tlai dar 5" or "9-11 am"."""
    places = [index for index, token in enumerate(tokens) if token.role in (NUMBER, CLOCK, "Z")]
    clocks = [
        _minutes(tokens[index])
        + sum(int(each.value or 0) for each in tokens[start:index] if each.role == "K")
        for start, index in zip([0, *places], places, strict=False)
    ]
    halves = [_half_day(tokens, index) for index in places]
    if len(clocks) == 2 and halves.count(None) == 1:
        # One "pm" serves both ends of "5-7 pm", but not of "10-2 pm".
        given = halves[0] or halves[1]
        wraps = clocks[0] % _NOON > clocks[1] % _NOON
        implied = given if not wraps else "am" if given == "pm" else "pm"
        halves = [half or implied for half in halves]
    whole_day = any(minutes >= _NOON + 60 for minutes in clocks)
    for index, minutes, half in zip(places, clocks, halves, strict=True):
        token = tokens[index]
        face = minutes % _NOON
        if half and minutes < _NOON + 60 and token.role != "Z":
            minutes = face + (_NOON if half == "pm" else 0)
        certain = half or whole_day or token.word.startswith("0") or token.role == "Z"
        if not certain:
            # A bare "5:30" supports only the hour at which an office would mean it.
            minutes = face + (_NOON if face < 7 * 60 else 0)
        holds: list[Key] = [("time", 0 if minutes == 2 * _NOON else minutes), ("clock face", face)]
        if not face % 60:
            holds.append(("number", face // 60 or 12))
        yield Fact(text, [holds[0] if certain else holds[1]], holds)


def _minutes(token: Token) -> int:
    if token.role == CLOCK:
        hours, minutes = token.word.split(":")[:2]
        return int(hours) * 60 + int(minutes)
    return int(token.value) * 60 + int(token.value % 1 * 100)


def _half_day(tokens: list[Token], index: int) -> str | None:
    """The "am" or "pm" on this time's own side of a range."""
    for side in (tokens[index + 1 :], reversed(tokens[:index])):
        for token in side:
            if token.role in (HALF_DAY, HALF_DAY_FIRST):
                return str(token.value)
            if token.role in "RuA":
                break
    return None
