"""Articles that announce something, all of which is over."""

import re
from datetime import date
from typing import NamedTuple, cast

from shared.core.desk import Desk
from shared.text import facts, sentences
from shared.text.rules import listed, tables_of
from shared.text.tokeniser import words

_NOTICE_CHARACTERS = 3000  # A longer text has more to say than its dates.


class Over(NamedTuple):
    last_day: tuple[int, int, int]  # Year, month and day as written, which may be in no calendar.
    sentence: str


def last_announced(desk: Desk, title: str, content: str, today: date) -> Over | None:
    """The sentence with the latest date, if every date has passed.

    "Founded on 5 March 1998" never goes out of date, so a date counts only beside a time of day or a word
    that announces. A date with no year takes the text's latest year. With no year at all it may be yearly.
    """
    if len(content) > _NOTICE_CHARACTERS or not re.search(r"\d{4}", title + content):
        return None
    announcing = listed(tables_of(desk), "announcing")
    dated, years, announces = [], set[int](), False
    for sentence in [title, *sentences.split(content)]:
        stated = facts.stated(desk, sentence)
        keys = [key for fact in stated for key in fact.holds]
        years |= {
            int(str(key[1])) for key in keys if key[0] == "bare" and re.fullmatch(r"20\d\d", str(key[1]))
        }
        days = [key for fact in stated for key in fact.needs[:1] if key[0] == "date"]
        dated += [(cast(tuple[int | None, int, int | None], key[1:]), sentence) for key in days]
        if any(key[3] for key in days):
            announces |= any(key[0] == "time" for key in keys) or not announcing.isdisjoint(words(sentence))
    if not (announces and years) or max(years) > today.year:
        return None
    latest, sentence = max(
        ((year or max(years), month, day or 31), text) for (year, month, day), text in dated
    )
    return Over(latest, sentence) if latest < (today.year, today.month, today.day) else None
