"""A desk's office hours, each written like "Mon-Fri 09:00-17:00"."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = f"({'|'.join(_DAYS)})[a-z]*"
_TIME = r"([01]?\d|2[0-3]|24(?=[:.]00))[:.]([0-5]\d)"
_HOURS = re.compile(rf"{_DAY}(?: ?[-–] ?{_DAY})? (?!24){_TIME} ?[-–] ?{_TIME}", re.ASCII | re.IGNORECASE)


def checked_hours(text: str) -> str:
    """The same hours in their one spelling, which the console can take apart."""
    weekdays, opens, closes = _read(text)
    days = "-".join(dict.fromkeys(_DAYS[day].title() for day in (weekdays[0], weekdays[-1])))
    return f"{days} {_clock(opens)}-{_clock(closes)}"


def _clock(after_midnight: timedelta) -> str:
    return f"{after_midnight.seconds // 3600:02}:{after_midnight.seconds // 60 % 60:02}"


def next_opening(hours: Sequence[str], moment: datetime) -> datetime | None:
    """None while the office is open, and when no hours are set. `moment` is in the desk's time zone."""
    opening = min((opens for opens, closes in _around(hours, moment) if closes > moment), default=moment)
    return opening if opening > moment else None


def _around(hours: Sequence[str], moment: datetime) -> Iterator[tuple[datetime, datetime]]:
    today = datetime.combine(moment.date(), time(), moment.tzinfo)
    for weekdays, opens, closes in map(_read, hours):
        # Yesterday's hours may run past midnight.
        for midnight in (today + timedelta(days=ahead) for ahead in range(-1, 8)):
            if midnight.weekday() in weekdays:
                yield midnight + opens, midnight + closes


def _read(text: str) -> tuple[list[int], timedelta, timedelta]:
    """The weekdays, and how long after their midnight the office opens and closes."""
    found = _HOURS.fullmatch(" ".join(text.split()))
    if not found:
        raise ValueError(f'Write “{text}” like "Mon-Fri 09:00-17:00" or "Sat 10:00-13:00"')
    first, last = (_DAYS.index(day.lower()) for day in (found[1], found[2] or found[1]))
    opens, closes = (timedelta(hours=int(found[at]), minutes=int(found[at + 1])) for at in (3, 5))
    if closes <= opens:
        # "9:00-5:00" far more likely means five in the afternoon than a shift of twenty hours.
        if closes and closes + timedelta(days=1) - opens > timedelta(hours=16):
            raise ValueError(f"“{text}” ends before it begins. Five in the afternoon is 17:00")
        closes += timedelta(days=1)
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)], opens, closes
