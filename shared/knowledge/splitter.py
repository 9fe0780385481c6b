"""Cuts an article into passages. Only saving imports this, so the chat never loads the parsers."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from markdown_it import MarkdownIt
from semantic_text_splitter import TextSplitter

from shared.knowledge.passage import Passage

PASSAGE_CHARACTERS = 600
_HEADING_CHARACTERS = 300

_parser = MarkdownIt("commonmark").enable("table").disable("inline")
_splitter = TextSplitter(PASSAGE_CHARACTERS, trim=False)
# The splitter slows with the square of a paragraph's length, so it is given the text in stretches.
_STRETCH = re.compile(r".{1,40000}(?:\n\n|\Z)|.{1,40000}\.\s|.{1,40000}\s|.{1,40000}", re.DOTALL)


def split(content: str) -> list[Passage]:
    """Passages whose texts add up to the content. None crosses a heading or cuts a table's row."""
    passages: list[Passage] = []
    waiting = ""  # A heading or blank lines, which are no passage alone.
    for kind, heading, lines in _blocks(content):
        text = "".join(lines)
        if kind == "heading" or not text.strip():
            waiting += text
            continue
        header = "".join(lines[:2]) if kind == "table" else ""
        for number, piece in enumerate(_rows(lines) if header else _prose(text)):
            passages.append(Passage(waiting + piece, heading, header if number else ""))
            waiting = ""
    if waiting.strip():
        passages += [Passage(piece) for piece in _prose(waiting)]
    return passages


def _blocks(content: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each heading, table and stretch between them: its kind, the headings above it, and its lines."""
    content = content.replace("\r\n", "\n").replace("\r", "\n").rstrip()
    lines = [line + "\n" for line in content.split("\n")]
    above: dict[str, str] = {}
    heading, done = "", 0
    for token, following in pairwise(_parser.parse(content)):
        if not token.map or token.type not in ("heading_open", "table_open"):
            continue
        # A rule typed under a long paragraph makes it a heading to the parser, though not to its writer.
        if token.type == "heading_open" and len(following.content) > _HEADING_CHARACTERS:
            continue
        start, end = token.map
        yield "prose", heading, lines[done:start]
        if token.type == "heading_open":
            above = {tag: text for tag, text in above.items() if tag < token.tag}
            above[token.tag] = " ".join(following.content.split())
            heading = " › ".join(above.values())
        yield token.type.removesuffix("_open"), heading, lines[start:end]
        done = end
    yield "prose", heading, lines[done:]


def _prose(text: str) -> list[str]:
    """The splitter leaves a short line alone when a long paragraph follows, but it is usually its lead."""
    pieces: list[str] = []
    for piece in chain.from_iterable(map(_splitter.chunks, _STRETCH.findall(text))):
        if pieces and (len(pieces[-1].strip()) < 120 or not piece.strip()):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


def _rows(lines: list[str]) -> list[str]:
    pieces = ["".join(lines[:3])]
    for row in lines[3:]:
        if len(pieces[-1]) + len(row) > PASSAGE_CHARACTERS:
            pieces.append("")
        pieces[-1] += row
    return pieces
