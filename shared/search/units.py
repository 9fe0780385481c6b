"""Cuts a text into the sentences, list items and table rows that can be quoted, and joins them up again."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from shared.knowledge.passage import Passage
from shared.text import sentences

_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s")
_WRAPPED = re.compile(r"[ \t]+(?![-*+•]\s|\d{1,3}[.)]\s|[|\s])")  # A further paragraph of an item.
_RULE = re.compile(r"[\s|:-]*-[\s|:-]*")
_PARAGRAPH_END = re.compile(r"\n\s*\n\s*\Z")


@dataclass(frozen=True, slots=True)
class Unit:
    text: str  # With the white space that follows it.
    kind: Literal["sentence", "item", "row", "heading"]
    passage: int  # Its place among the passages given.
    table_header: str = ""

    @property
    def ends_paragraph(self) -> bool:
        return bool(_PARAGRAPH_END.search(self.text))


@lru_cache(1024)
def units(*passages: Passage) -> list[Unit]:
    """The units of neighbouring passages, which are joined first since one may end within a sentence."""
    ends = list(accumulate(len(passage.text) for passage in passages))
    found: list[Unit] = []
    header, offset = passages[0].table_header, 0
    for piece in sentences.split("".join(passage.text for passage in passages)):
        place = bisect_right(ends, offset + len(piece) - len(piece.lstrip()), hi=len(ends) - 1)
        offset += len(piece)
        line, last = piece.lstrip(), found[-1] if found else None
        if last and last.kind == "row" and _RULE.fullmatch(piece):
            header = found.pop().text + piece
        elif last and last.kind == "item" and (not last.text.endswith("\n") or _WRAPPED.match(piece)):
            found[-1] = Unit(last.text + piece, "item", last.passage)
        elif line.startswith("|"):
            found.append(Unit(piece, "row", place, header))
        elif re.match(r"#{1,6}\s", line):
            found.append(Unit(piece, "heading", place))
        elif line:
            found.append(Unit(piece, "item" if _ITEM.match(piece) else "sentence", place))
    return found


def as_markdown(chosen: Sequence[Unit]) -> str:
    return "".join(_lines(chosen)).strip()


def _lines(chosen: Sequence[Unit]) -> Iterator[str]:
    last = None
    for unit in chosen:
        if last and (last.kind == "row") != (unit.kind == "row") and not last.ends_paragraph:
            yield "\n"
        if unit.kind == "row" and not (last and last.kind == "row" and not last.ends_paragraph):
            yield unit.table_header
        yield unit.text
        last = unit
