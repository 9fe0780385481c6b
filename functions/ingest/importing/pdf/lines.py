"""Words into lines, and lines into text."""

import re
from itertools import groupby

from functions.ingest.importing import formatting, tables
from functions.ingest.importing.pdf.pages import PageWord

Line = list[PageWord]

BULLET = re.compile(r"[•◦▪■●○‣➢►✓✗☐☑☒*–-]")
NUMBERING = re.compile(r"\(?(?:\d{1,3}(?:\.\d\d?)*|[a-zA-Z]|[ivx]{1,5})[.)]")
CLAUSE = re.compile(r"\d\d?(?:\.\d\d?)+")  # Or a price, or a time.
_LEADER = re.compile(r"(?: ?\.){4,}")


def lines_of(words: list[PageWord]) -> list[Line]:
    """From the top down, each from the left."""
    lines: list[Line] = []
    tallest: PageWord | None = None
    for word in sorted(words, key=lambda word: word.top if word.table else word.middle):
        if tallest and not (word.table or tallest.table) and _level(word, tallest):
            lines[-1].append(word)
            tallest = word if word.size > tallest.size else tallest
        else:
            lines.append([word])
            tallest = word
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _level(one: PageWord, other: PageWord) -> bool:
    return abs(one.middle - other.middle) < 0.55 * max(one.size, other.size)


def text_of(line: Line) -> str:
    pieces = []
    before: PageWord | None = None
    for (target, struck), group in groupby(line, key=lambda word: (word.link, word.struck)):
        text = ""
        for word in group:
            raised = (
                before and word.size < 0.85 * before.size and word.middle < before.middle - 0.1 * before.size
            )
            if raised and formatting.raised(word.text) != word.text:
                text += "^"
            elif before and (not word.joined or (before is line[0] and before.size < 0.85 * word.size)):
                text += " "
            text, before = text + word.text, word
        label = text.strip().rstrip(".,;:")
        text = text.replace(label, tables.link(label, target), 1) if target else text
        pieces.append(formatting.struck(text) if struck else text)
    return "".join(pieces)


def gap(above: list[PageWord], below: list[PageWord]) -> float:
    return min(word.top for word in below) - max(word.bottom for word in above)


def cell_text(words: list[PageWord]) -> str:
    return _LEADER.sub("", " ".join(map(text_of, lines_of(words))))
