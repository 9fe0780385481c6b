"""The answer when no model writes one: a passage, with as much around it as it needs to be understood."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from itertools import compress

from shared.knowledge.passage import plain
from shared.members.scope import Scope
from shared.search import constraints, dates, units
from shared.search.candidates import Matches
from shared.search.postings import as_line, idf
from shared.search.proximity import Proximity, pairs
from shared.search.results import Quote
from shared.search.units import Unit
from shared.text import markdown

ANSWER_CHARACTERS = 770
CHOICE_CHARACTERS = 1600  # A member who picks a section has asked to read it.
_FOR_A_LIST = 300  # A list gets more room, since half a list of steps or documents misleads.
_TOO_SHORT = 150
_REACH = 4  # Passages on each side.
_LINE_CHARACTERS = 140
_NEARLY_AS_GOOD = 0.8
_CELL_BREAK = re.compile(r" ?\|[ |]*")
_LEADS_ON = re.compile(r"(?:[:?]\W*|(?:^|\n)\s*(?:\*\*|__)[^\n]{1,100}(?:\*\*|__))\s*\Z")


@dataclass(frozen=True)
class Excerpt:
    place: int
    units: list[Unit]
    places: list[int]  # The passages that it draws on.
    continues: bool
    whole: list[int]  # The passages that the quote shows all or most of.


def excerpt(matches: Matches, place: int, characters: int) -> Excerpt:
    index = matches.index
    if place in map(index.target, matches.named):  # The admin saw this passage, and chose it as it stands.
        return Excerpt(place, units.units(index.passages[place]), [place], False, [place])
    if _table_header(matches, place):
        return _rows(matches, place, characters + _FOR_A_LIST)
    near = range(max(place - _REACH, index.text_of[place].body[0]), place + _REACH + 1)
    (run,) = (
        run for run in index.runs(p for p in near if p <= index.text_of[place].body[-1]) if place in run
    )
    every = units.units(*(index.passages[one] for one in run))
    owners = [run[unit.passage] for unit in every]
    start = next((n for n, owner in enumerate(owners) if owner == place), sum(o < place for o in owners) - 1)
    span = _Span(every, max(start, 0), max(start, 0) + max(owners.count(place), 1))
    continues = not span.complete(characters + _FOR_A_LIST)
    rough, reads_on = matches.rough.get, characters > ANSWER_CHARACTERS
    is_opening = index.positions[place] == 1
    while not continues and (sides := [n for n in (span.end, span.start - 1) if 0 <= n < len(every)]):
        for side in sorted(sides, key=lambda n: -rough(owners[n], 0) - 0.1 * (n == span.end)):
            same_section = index.passages[owners[side]].heading == index.passages[place].heading
            good = rough(owners[side], 0) >= _NEARLY_AS_GOOD * rough(place, 0) > 0
            if (
                (
                    same_section
                    or good
                    or (side == span.end and (reads_on or (is_opening and span.size < _TOO_SHORT)))
                )
                and _agrees(matches, owners[side])
                and span.widen(side, characters)
            ):
                break
        else:
            break
    shown = Counter[int]()
    for n in range(span.start, span.end):
        shown[owners[n]] += len(every[n].text)
    whole = [one for one, size in shown.items() if one == place or size > 0.8 * len(index.passages[one].text)]
    return Excerpt(place, every[span.start : span.end], list(shown), continues, whole or [place])


def text_of(matches: Matches, cut: Excerpt) -> str:
    chosen = cut.units
    # The headings above the text give way to the label. One with no text of its own says something itself.
    above = matches.index.passages[cut.places[0]].heading.split(" › ")
    while (
        len(chosen) > 1
        and chosen[0].kind == "heading"
        and " ".join(chosen[0].text.strip("# \n").split()) in above
    ):
        chosen = chosen[1:]
    label = matches.index.heading(cut.places[0]) if chosen[0].kind != "heading" else ""
    return (f"**{markdown.escape(label)}**\n\n" if label else "") + markdown.without_struck(
        units.as_markdown(chosen)
    )


def as_quote(matches: Matches, cut: Excerpt, scope: Scope) -> Quote:
    index = matches.index
    text, chosen = index.text_of[cut.place], cut.units
    proximity, terms = Proximity(matches.message[text.language]), index.postings[text.language].grammar.terms
    own = [
        unit
        for unit in chosen
        if unit.kind != "heading" and unit.text.strip() in index.passages[cut.place].text
    ]
    line = max(
        (_CELL_BREAK.sub(" · ", plain(unit.text).strip("|-*+• ")) for unit in own or chosen),
        key=lambda line: sum(proximity.held(terms(line))) * (len(line) > 25),
    )
    year = max(dates.years_in(f"{text.title}\n{index.passages[cut.place].heading}"), default=scope.today.year)
    return Quote(
        text_of(matches, cut),
        index.result(cut.place, scope),
        index.heading(cut.place),
        textwrap.shorten(line, _LINE_CHARACTERS, placeholder="…"),
        tuple(index.ids[place] for place in cut.places),
        cut.continues,
        str(year) if year < scope.today.year else "",
    )


class _Span:
    """A run of units that grows, and never ends on a heading, a lead-in or half a list unless it must."""

    def __init__(self, every: list[Unit], start: int, end: int) -> None:
        self.every, self.start, self.end = every, start, end

    @property
    def size(self) -> int:
        return self._size(self.start, self.end)

    def complete(self, characters: int) -> bool:
        """Take in what belongs with the two ends. False if part of a list is left out for lack of room."""
        while self._joined(self.end) and self._size(self.start, self.end + 1) <= characters:
            self.end += 1
        while self._joined(self.start) and self._size(self.start - 1, self.end) <= characters:
            self.start -= 1
        cuts = (n for n in (self.start, self.end) if self._joined(n))
        return not any(
            self.every[n].kind in ("item", "row") for n in cuts if n == self.end or self._in_list(n)
        )

    def widen(self, side: int, characters: int) -> bool:
        """By the whole paragraph or list at `side`, if it fits."""
        start, end = min(self.start, side), max(self.end, side + 1)
        while side >= self.end and end < len(self.every) and (self._joined(end) or not self._breaks(end)):
            end += 1
        while side < self.start and start > 0 and (self._joined(start) or not self._breaks(start)):
            start -= 1
        if fits := self._size(start, end) <= characters and self.every[end - 1].kind != "heading":
            self.start, self.end = start, end
        return fits

    def _joined(self, n: int) -> bool:
        """Whether unit `n` belongs with the one before it."""
        if not 0 < n < len(self.every):
            return False
        before, unit = self.every[n - 1 : n + 1]
        if before.kind == "heading" or self._in_list(n):
            return True
        leads = before.kind == "sentence" and bool(_LEADS_ON.search(before.text[-120:]))
        return leads and unit.kind != "heading"

    def _in_list(self, n: int) -> bool:
        return self.every[n - 1].kind == self.every[n].kind and self.every[n].kind in ("item", "row")

    def _breaks(self, n: int) -> bool:
        return self.every[n - 1].ends_paragraph or self.every[n].kind != "sentence"

    def _size(self, start: int, end: int) -> int:
        return sum(len(unit.text) for unit in self.every[start:end])


def _agrees(matches: Matches, place: int) -> bool:
    index = matches.index
    grammar = index.postings[index.text_of[place].language].grammar
    asked = matches.question.constraints
    return constraints.agreement(asked, grammar, index.heading(place), index.plain[place]) >= 0


def _table_header(matches: Matches, place: int) -> str:
    passage = matches.index.passages[place]
    if passage.table_header or "|" not in passage.text:
        return passage.table_header
    return next((unit.table_header for unit in units.units(passage) if unit.kind == "row"), "")


def _rows(matches: Matches, place: int, characters: int) -> Excerpt:
    """The rows that the question picks out, from anywhere in the table. If it picks none, they all stay."""
    index, header = matches.index, _table_header(matches, place)
    text, heading = index.text_of[place], index.passages[place].heading
    pieces = [
        one
        for one in text.body
        if index.passages[one].heading == heading and _table_header(matches, one) == header
    ]
    rows = [(one, unit) for one in pieces for unit in units.units(index.passages[one]) if unit.kind == "row"]
    scores = _row_scores(matches, place, header, [plain(unit.text) for _, unit in rows])
    best = max(scores)
    picked = [row for row, score in zip(rows, scores, strict=True) if score >= best - 0.25 * abs(best)]
    if sum(len(unit.text) for _, unit in picked) > characters:
        from_here = [row for row in picked if row[0] >= place] or picked
    else:
        from_here = picked
    chosen: list[tuple[int, Unit]] = []
    room = characters
    for row in from_here:
        if (room := room - len(row[1].text)) < 0 and chosen:
            break
        chosen.append(row)
    # Of a large knowledge base, only some of a table's pieces are held.
    partly_held = len(text.body) < text.row["size"] and len(chosen) > 1
    continues = len(chosen) < len(picked) or (partly_held and len(index.runs(pieces)[0]) > 1)
    # The rows were picked from the whole table, so another of its pieces would give the same quote.
    whole = pieces if from_here is picked else [place]
    return Excerpt(place, [unit for _, unit in chosen], sorted({one for one, _ in chosen}), continues, whole)


def _row_scores(matches: Matches, place: int, header: str, rows: list[str]) -> list[float]:
    text, asked = matches.index.text_of[place], matches.question.constraints
    overlap = matches.message[text.language]
    grammar, proximity = overlap.postings.grammar, Proximity(overlap)
    # A word that names the table or a column says nothing of which row is meant.
    general = proximity.held(grammar.terms(f"{text.title} {matches.index.heading(place)} {header}"))
    wanted = {
        pair for pair in pairs(grammar.stems(overlap.words)) if not grammar.stop_terms >= {*pair.split()}
    }
    clues: list[dict[int | str, float]] = []
    for row in rows:
        terms = grammar.terms(row)
        held = enumerate(zip(proximity.held(terms), overlap.matches, general, strict=True))
        found: dict[int | str, float] = {
            n: worth / match.rarity * match.telling
            for n, (worth, match, named) in held
            if worth and not named
        }
        line = as_line(grammar.stems(grammar.words(row)))
        clues.append(found | {pair: 1.0 for pair in wanted if pair in line})
    weekdays = [
        *map(dates.calendar(matches.index.desk, text.language).weekdays_in, rows if asked.days else ())
    ]
    if sum(map(bool, weekdays)) > 1:
        on_the_day = [any(day.isoweekday() in named for day in asked.days) for named in weekdays]
        if not any(on_the_day):  # Only the whole timetable shows that nothing is on then.
            return [0] * len(rows)
        for found in compress(clues, on_the_day):
            found["on the day"] = 3
    counts = Counter(clue for found in clues for clue in found)
    return [
        sum(value * idf(counts[clue], len(rows)) for clue, value in found.items() if counts[clue] < len(rows))
        + 3 * constraints.agreement(asked, grammar, row, "")
        for found, row in zip(clues, rows, strict=True)
    ]
