"""A calendar feed into articles: one for each event, with its coming dates in plain words."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from bs4 import BeautifulSoup

from functions.ingest.importing import html, values
from functions.ingest.importing.text import clean, one_line
from functions.ingest.sources import addresses
from functions.ingest.sources.http_client import Failed
from functions.ingest.sources.pages import Content
from shared.core.database import Row
from shared.text.decoding import decode

_AHEAD = timedelta(days=550)
# A repeating event lists its dates for the next two months, and at least its next few.
_LISTED, _FEWEST, _MOST = timedelta(days=62), 4, 62
_MOST_EVENTS = 2000
_ENDLESS = re.compile(r"FREQ=(?:SECOND|MINUTE|HOUR)LY|BY(?:SECOND|MINUTE)=\d+,")
_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}


def read(data: bytes, zone: ZoneInfo, today: date) -> Content:
    # iCalendar may wrap a line in the middle of a multi-byte character.
    text = decode(re.sub(rb"\r?\n[ \t]", b"", data), [])
    if "END:VCALENDAR" not in text.upper():
        raise Failed("The calendar was cut short.")
    try:
        feed = icalendar.Calendar.from_ical(text)
    except ValueError:
        raise Failed("The calendar is damaged.") from None
    series = defaultdict(list)
    for event in feed.walk("VEVENT"):
        series[str(event.get("UID") or f"{event.get('SUMMARY')} {event.get('DTSTART')}")].append(event)
    if not series:
        raise Failed("The calendar is empty.")
    texts, unread = [], []
    for uid, events in series.items():
        try:
            calendar = icalendar.Calendar(feed)
            calendar.subcomponents = list(events)
            if article := _article(calendar, zone, today):
                texts.append(article | {"id": one_line(uid)})
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            unread.append(values.shown(_text(events[0], "SUMMARY")))
    texts.sort(key=lambda text: text["valid_until"])
    note = f"The dates of these could not be read: {values.some(unread)}." if unread else None
    return Content(note=note, texts=texts[:_MOST_EVENTS])


def _article(calendar: Any, zone: ZoneInfo, today: date) -> Row | None:
    events = calendar.subcomponents
    main = next((event for event in events if "RECURRENCE-ID" not in event), events[0])
    if any(_ENDLESS.search(rule.to_ical().decode()) for event in events for rule in _all(event, "RRULE")):
        raise ValueError
    midnight = datetime.combine(today, time(), zone)
    found = recurring_ical_events.of(calendar).between(midnight, midnight + _AHEAD)
    coming = sorted(
        (event for event in found if not _is_private(event)), key=lambda event: _span(event, zone)[0]
    )
    if not coming or _is_private(main):
        return None
    soon = sum(_span(event, zone)[0] < midnight + _LISTED for event in coming)
    listed = coming[: min(max(soon, _FEWEST), _MOST)]
    lines = [(_span(event, zone)[0], _line(event, main, zone)) for event in listed]
    taken, last = {start.date() for start, _ in lines}, _span(listed[-1], zone)[1]
    for skipped in (_moment(one.dt, zone) for group in _all(main, "EXDATE") for one in group.dts):
        if midnight <= skipped <= last and skipped.date() not in taken:
            lines.append((skipped, f"Cancelled on {_day(skipped)}."))

    title = _text(main, "SUMMARY")[:480] or "Event"
    dates = [line for _, line in sorted(lines)]
    # In one paragraph with the dates, so that a quote holds both.
    place = f" Place: {place.rstrip('.')}." if (place := _text(main, "LOCATION")) else ""
    when = f"{title}: {dates[0]}{place}"
    if len(dates) > 1:
        when = f"{title}{_rhythm(main)}.{place} Next dates:\n\n" + "\n".join(f"- {line}" for line in dates)
    return {
        "title": f"{title} (cancelled)" if all(map(_is_cancelled, coming)) else title,
        "content": f"{when}\n\n{_description(main)}".strip(),
        "valid_until": last.date().isoformat(),
        # Never the feed's own address, which is often a secret.
        "url": addresses.tidy(_text(main, "URL")),
    }


def _line(event: Any, main: Any, zone: ZoneInfo) -> str:
    start, end = _span(event, zone)
    if _is_cancelled(event):
        return f"Cancelled on {_day(start)}."
    if not isinstance(event["DTSTART"].dt, datetime):
        line = _day(start) if start.date() == end.date() else f"{_day(start)} to {_day(end)}"
    elif start == end:
        line = f"{_day(start)}, {_clock(start)}"
    else:
        until = _clock(end) if start.date() == end.date() else f"{_day(end)}, {_clock(end)}"
        line = f"{_day(start)}, {_clock(start)} to {until}"
    changed = [_text(event, name) for name in ("SUMMARY", "LOCATION") if event.get(name) != main.get(name)]
    if event.get("DESCRIPTION") != main.get("DESCRIPTION"):
        changed.append(one_line(_description(event)))
    notes = [*filter(None, changed), *["not yet confirmed"] * (_text(event, "STATUS") == "TENTATIVE")]
    return f"{line} ({'; '.join(notes)})." if notes else f"{line}."


def _span(event: Any, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """A feed ends a whole-day event on the day after its last."""
    start, end = _moment(event["DTSTART"].dt, zone), _moment(event["DTEND"].dt, zone)
    whole_days = not isinstance(event["DTSTART"].dt, datetime)
    return start, max(start, end - timedelta(days=whole_days))


def _moment(value: date, zone: ZoneInfo) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _day(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y}"


def _clock(moment: datetime) -> str:
    minutes = f":{moment:%M}" if moment.minute else ""
    return f"{moment.hour % 12 or 12}{minutes} {'am' if moment.hour < 12 else 'pm'}"


def _rhythm(event: Any) -> str:
    """Without the weekday: "every Saturday" would also be read as the Saturday that is cancelled."""
    with suppress(IndexError, KeyError):
        rule = _all(event, "RRULE")[0]
        unit, interval = _UNITS[rule["FREQ"][0]], rule.get("INTERVAL", [1])[0]
        if unit != "day":
            return f" repeats each {unit}" if interval == 1 else f" repeats every {interval} {unit}s"
    return ""


def _description(event: Any) -> str:
    text = clean(str(event.get("DESCRIPTION", "")))[:20_000]
    if re.search(r"(?i)</(?:a|b|i|u|p|li|div|span)>|<br", text):
        return html.markdown(BeautifulSoup(text.replace("\n", "<br>"), "lxml"))
    return text.strip()


def _all(event: Any, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _text(event: Any, name: str) -> str:
    return one_line(str(event.get(name, "")))


def _is_cancelled(event: Any) -> bool:
    return _text(event, "STATUS").upper() == "CANCELLED"


def _is_private(event: Any) -> bool:
    return _text(event, "CLASS").upper() in ("PRIVATE", "CONFIDENTIAL")
