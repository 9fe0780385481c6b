"""Blocks in reading order into Markdown: headings, paragraphs, lists and tables."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from functions.ingest.importing import formatting, tables
from functions.ingest.importing.pdf.layout import LayoutBlock
from functions.ingest.importing.pdf.lines import BULLET, NUMBERING, Line, text_of

_HEADING_CHARACTERS = 150


@dataclass
class _Paragraph:
    lines: list[str]
    size: float
    bold: bool


def markdown(pages: list[list[LayoutBlock]]) -> str:
    words = [word for blocks in pages for block in blocks for line in block.lines for word in line]
    spellings = {word.text.strip(".,;:()").lower() for word in words}
    body_size = Counter(round(word.size) for word in words).most_common(1)[0][0] if words else 0
    parts = _join_pages(pages)
    texts = {id(part): _text(part, spellings) for part in parts if isinstance(part, _Paragraph)}
    styles = [
        (part.size, id(part))
        for part in parts
        if isinstance(part, _Paragraph) and _is_heading(part, texts[id(part)], body_size)
    ]
    sizes = sorted({size for size, _ in styles}, reverse=True)
    for size, heading in styles:
        texts[heading] = f"{'#' * min(sizes.index(size) + 1, 4)} {' '.join(texts[heading].split())}"
    text = "\n\n".join(
        texts[id(part)] if isinstance(part, _Paragraph) else tables.markdown(part) for part in parts
    )
    return re.sub(r"(?m)^( *- .*\n)\n(?= *- )", r"\1", text)


def _join_pages(pages: list[list[LayoutBlock]]) -> list[_Paragraph | list[list[str]]]:
    """A sentence goes on in the next column, and a table on the next page."""
    parts: list[_Paragraph | list[list[str]]] = []
    for blocks in pages:
        for block in blocks:
            last = parts[-1] if parts else None
            if block.table and block is blocks[0] and isinstance(last, list) and _goes_on(last, block.table):
                last += block.table[block.table[0] == last[0] :]
            elif block.table:
                parts.append(block.table)
            else:
                first, *rest = _paragraphs(block.lines)
                unfinished = isinstance(last, _Paragraph) and last.lines[-1][-1] not in ".!?:"
                if (
                    isinstance(last, _Paragraph)
                    and unfinished
                    and last.size == first.size
                    and first.lines[0][0].islower()
                ):
                    last.lines += first.lines
                    parts += rest
                else:
                    parts += [first, *rest]
    return parts


def _goes_on(table: list[list[str]], more: list[list[str]]) -> bool:
    """A first row without figures, where the rows so far have them, is another table's header."""
    new_header = tables.has_figures(table[-1]) and not tables.has_figures(more[0]) and more[0] != table[0]
    return len(more[0]) == len(table[0]) and not new_header


def _paragraphs(lines: list[Line]) -> list[_Paragraph]:
    right = max(line[-1].right for line in lines)
    steps = [_middle(below) - _middle(above) for above, below in pairwise(lines)]
    usual = sorted(steps)[len(steps) // 4] if steps else 0
    listing = len(lines) > 2 and not any(line[0].text[0].islower() for line in lines)
    paragraphs: list[_Paragraph] = []
    indents: list[float] = []  # The indents of the bullets that the current one is nested in.
    for above, line, step in zip([None, *lines], lines, [0, *steps], strict=False):
        size, bold = round(median_low(word.size for word in line)), all(word.bold for word in line)
        bullet = len(line) > 1 and BULLET.fullmatch(line[0].text)
        text = text_of(line)
        if bullet:
            indents = [left for left in indents if left < line[0].left - size / 2] + [line[0].left]
            item = text_of(line if line[0].text in formatting.TICKS else line[1:])
            text = f"{'  ' * (len(indents) - 1)}- {item}"
        elif indents and line[0].left < indents[0]:
            indents = []
        last = paragraphs[-1] if paragraphs else None
        if not (above and last) or bullet or (last.size, last.bold) != (size, bold):
            paragraphs.append(_Paragraph([text], size, bold))
            continue
        # Had the line above been wrapped, this line's first word would not have fitted on it.
        room = right - above[-1].right > line[0].right - line[0].left + size
        finished = last.lines[-1][-1] in ".!?:;"
        broken = (room or listing) and not text[0].islower()
        numbered = NUMBERING.fullmatch(line[0].text) and (
            broken or finished or NUMBERING.fullmatch(above[0].text)
        )
        indented = (
            finished and line[0].left - above[0].left > size / 2 and not BULLET.fullmatch(above[0].text)
        )
        if step > min(1.25 * max(usual, size), 2.6 * size) or numbered or (indented and broken):
            paragraphs.append(_Paragraph([text], size, bold))
        else:
            last.lines.append(f"\n{text}" if broken or (finished and text[0].isupper()) else text)
    return paragraphs


def _middle(line: Line) -> float:
    return median_low(word.middle for word in line)


def _text(paragraph: _Paragraph, spellings: set[str]) -> str:
    pieces = [paragraph.lines[0]]
    for line in paragraph.lines[1:]:
        end = re.sub(r"\]\(\S*\)$", "", pieces[-1].rsplit(None, 1)[-1])
        if line[0] == "\n" or len(end) < 2 or end[-1] not in "-–/":
            pieces.append(line if line[0] == "\n" else f" {line}")
            continue
        # Mizo hyphenates its suffixes, so a hyphen goes only when the document has the word without it.
        if pieces[-1][-1] == "-" and (end[:-1] + line.split()[0]).strip(".,;:()").lower() in spellings:
            pieces[-1] = pieces[-1][:-1]
        pieces.append(line)
    # A link that wraps is one link.
    return re.sub(r"\]\(([^()\s]+)\)(\s?)\[(?=[^\[\]]*\]\(\1\))", r"\2", "".join(pieces))


def _is_heading(paragraph: _Paragraph, text: str, body_size: int) -> bool:
    if len(text) > _HEADING_CHARACTERS or text.lstrip().startswith("- ") or not any(map(str.isalpha, text)):
        return False
    return paragraph.size > 1.15 * body_size or (
        paragraph.bold and text[-1] not in ".,;" and len(paragraph.lines) < 3
    )
