"""A page's reading order: down each column in turn, but across a table.

Lines that share a gutter, a strip of white space, are either columns or a table without rules.
"""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean, median

from shared.importing.pdf.lines import BULLET, NUMBERING, Line, cell_text, lines_of
from shared.importing.pdf.pages import Word

Stretch = tuple[float, float]
_GUTTER = 0.8  # Times the size of the type. A space between words is about 0.3.


@dataclass
class Block:
    """Lines that run on from each other, or a table."""

    lines: list[Line]
    table: list[list[str]] | None = None


def arrange(words: list[Word]) -> list[Block]:
    if not words:
        return []
    size = median(word.size for word in words)
    bands = _bands(words)
    blocks: list[Block] = []
    plain: list[list[Word]] = []
    start = 0
    while start < len(bands):
        inked, end = _inked(bands[start], size), start + 1
        while len(inked) > 1 and end < len(bands):
            wider = _merge(inked + _inked(bands[end], size), size)
            if len(wider) < 2 or _ends_table(inked, wider, bands[start:end]):
                break
            inked, end = wider, end + 1
        group = bands[start:end]
        if len(inked) > 1:
            group = _trim(group, inked[1][0], size)
        end = start + len(group)
        # A later column may begin higher up than the first.
        above = len(plain)
        while (
            len(inked) > 1
            and above
            and _heads_later_column(plain[above - 1], [*plain[above:], *group][0], inked)
        ):
            above -= 1
        if len(inked) > 1 and (found := _side_by_side(plain[above:] + group, size)):
            blocks += _plain(plain[:above]) + found
            plain, start = [], end
        else:
            plain.append(bands[start])
            start += 1
    return blocks + _plain(plain)


def _bands(words: list[Word]) -> list[list[Word]]:
    """Groups of words with white space across the page between them."""
    bands: list[list[Word]] = []
    bottom = float("-inf")
    for word in sorted(words, key=lambda word: word.top if word.table else word.middle - 0.3 * word.size):
        top, end = (
            (word.top, word.bottom)
            if word.table
            else (word.middle - 0.3 * word.size, word.middle + 0.3 * word.size)
        )
        if top > bottom:
            bands.append([])
        bands[-1].append(word)
        bottom = max(bottom, end)
    return bands


def _inked(words: list[Word], size: float) -> list[Stretch]:
    """A bullet or a number belongs to the text after it, however far that is indented."""
    stretches = []
    for word in words:
        marker = len(word.text) < 8 and (BULLET.fullmatch(word.text) or NUMBERING.fullmatch(word.text))
        level = marker and [other for other in words if abs(other.middle - word.middle) < size / 2]
        leads = level and not any(0 <= word.left - other.right < _GUTTER * size for other in level)
        after = (
            [other.left for other in level if 0 < other.left - word.right < 3.5 * size]
            if level and leads
            else []
        )
        stretches.append((word.left, min(after, default=word.right)))
    return _merge(stretches, size)


def _merge(stretches: list[Stretch], size: float) -> list[Stretch]:
    merged: list[Stretch] = []
    for left, right in sorted(stretches):
        if merged and left - merged[-1][1] < _GUTTER * size:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def _ends_table(inked: list[Stretch], wider: list[Stretch], group: list[list[Word]]) -> bool:
    """A sentence under a table may cover some of its gutters and leave the others."""
    return len(wider) < len(inked) and len(group) > 1 and _reads_across(_columns(group, inked))


def _gap(above: list[Word], below: list[Word]) -> float:
    return min(word.top for word in below) - max(word.bottom for word in above)


def _trim(group: list[list[Word]], second_column: float, size: float) -> list[list[Word]]:
    """Short lines at the end, set apart and all on the left, begin whatever follows."""
    last = max(at for at, band in enumerate(group) if any(word.left >= second_column for word in band))
    for at in range(last + 1, len(group)):
        if _gap(group[at - 1], group[at]) > 0.5 * size:
            return group[:at]
    return group


def _heads_later_column(band: list[Word], below: list[Word], inked: list[Stretch]) -> bool:
    left = min(word.left for word in band)
    return any(abs(left - start) < 2 for start, _ in inked[1:]) and _gap(band, below) < 2 * band[0].size


def _columns(bands: list[list[Word]], inked: list[Stretch]) -> list[list[Word]]:
    columns: list[list[Word]] = [[] for _ in inked]
    starts = [left for left, _ in inked]
    for band in bands:
        for word in band:
            columns[max(bisect(starts, word.left) - 1, 0)].append(word)
    return columns


def _side_by_side(bands: list[list[Word]], size: float) -> list[Block]:
    inked = _merge([stretch for band in bands for stretch in _inked(band, size)], size)
    columns = _columns(bands, inked)
    if len(columns) < 2 or len(lines_of([word for band in bands for word in band])) < 2:
        return []
    if _reads_across(columns):
        return _table(bands, inked, size)
    for at in range(1, len(bands)):
        if _gap(bands[at - 1], bands[at]) > 3 * size:  # One set of columns above another.
            parts = (bands[:at], bands[at:])
            return [block for part in parts for block in arrange([word for band in part for word in band])]
    return [block for column in columns for block in arrange(column)]


def _reads_across(columns: list[list[Word]]) -> bool:
    if any(word.table for column in columns for word in column):
        return False
    lines = [lines_of(column) for column in columns]
    lengths = [mean(map(len, column)) for column in lines]
    # Programs draw text in the order in which it is read, unless they only place one line after another.
    down = all(
        median(word.order for word in left[-1]) < median(word.order for word in right[0])
        for left, right in pairwise(lines)
    )
    if down:
        return min(lengths) < 2.5 and len({len(column) for column in lines}) == 1 and len(lines[0]) > 1
    wrapped = [mean(line[0].text[0].islower() for line in column) for column in lines]
    prose = [
        words >= 6 or (words >= 3.5 and share >= 0.4) for words, share in zip(lengths, wrapped, strict=True)
    ]
    return not (all(prose) and min(map(len, lines)) > 2)


def _table(bands: list[list[Word]], inked: list[Stretch], size: float) -> list[Block]:
    rows: list[list[str]] = []
    lines = lines_of([word for band in bands for word in band])
    for above, line in zip([None, *lines], lines, strict=False):
        cells = [cell_text(column) for column in _columns([line], inked)]
        wraps = not cells[0] or (cells[0][0].islower() and not all(cells))
        if above and wraps and _gap(above, line) < 0.4 * size:
            rows[-1] = [f"{first} {rest}".strip() for first, rest in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return [Block([], rows)] if sum(sum(map(bool, row)) > 1 for row in rows) > 1 else []


def _plain(bands: list[list[Word]]) -> list[Block]:
    blocks: list[Block] = []
    for line in lines_of([word for band in bands for word in band]):
        if line[0].table or not blocks or blocks[-1].table:
            blocks.append(Block([], line[0].table))
        if not line[0].table:
            blocks[-1].lines.append(line)
    return blocks
