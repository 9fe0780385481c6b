"""A page's reading order: down each column in turn, but across a table.

Lines that share a gutter, a strip of white space, are either columns or a table without rules.
"""

from bisect import bisect
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import median

from functions.ingest.importing.pdf import unruled
from functions.ingest.importing.pdf.lines import BULLET, CLAUSE, NUMBERING, Line, gap, lines_of
from functions.ingest.importing.pdf.pages import PageWord

Band = list[PageWord]
"""Words with white space across the page above and below them: mostly one line."""
Stretch = tuple[float, float]
"""From where to where there is ink, between gutters."""

# Times the size of the type, of which a space between words is about 0.3.
_NEW_GUTTER = 0.8
_NARROWEST_GUTTER = 0.45

_SENTENCE_WORDS = 8


@dataclass
class LayoutBlock:
    """Lines that run on from each other, or a table."""

    lines: list[Line]
    table: list[list[str]] | None = None


def arrange(words: list[PageWord]) -> list[LayoutBlock]:
    if not words:
        return []
    size = median(word.size for word in words)
    bands = _bands(words)
    blocks: list[LayoutBlock] = []
    done = at = 0
    while at < len(bands):
        end, inked = _sharing_gutters(bands, at, size)
        start = _start_of_columns(bands, done, at, inked, size) if len(inked) > 1 else at
        if len(inked) > 1 and (found := _side_by_side(bands[start:end], inked, size)):
            blocks += _plain(bands[done:start]) + found
            done = at = end
        else:
            at += 1
    return blocks + _plain(bands[done:])


def _bands(words: list[PageWord]) -> list[Band]:
    def extent(word: PageWord) -> Stretch:  # The middle of a word, since the boxes of close lines overlap.
        return (
            (word.top, word.bottom)
            if word.table
            else (word.middle - word.size / 4, word.middle + word.size / 4)
        )

    bands: list[Band] = []
    bottom = float("-inf")
    for word in sorted(words, key=extent):
        if extent(word)[0] > bottom:
            bands.append([])
        bands[-1].append(word)
        bottom = max(bottom, extent(word)[1])
    return bands


def _sharing_gutters(bands: list[Band], start: int, size: float) -> tuple[int, list[Stretch]]:
    """Where the bands that keep this one's gutters end, and the stretches between those gutters."""
    steps = [_add([], bands[start], size)]
    drawn, returned = max(word.order for word in bands[start]), False
    for at in range(start + 1, len(bands) if len(steps[0]) > 1 else 0):
        inked, band = steps[-1], bands[at]
        wider = _add(inked, band, size)
        # Drawing comes back to the left for each row of a table, but only once columns are finished.
        returns = any(word.left < inked[1][0] and word.order > drawn for word in band)
        if (
            len(wider) < 2
            or gap(bands[at - 1], band) > 3 * size
            or (returns and not returned and at > start + 3)
        ):
            break
        # A sentence or a heading under a table may leave some of its gutters open.
        ends_table = (len(wider) < len(inked) and at > start + 1) or min(
            word.size for word in band
        ) > 1.1 * size
        if ends_table and unruled.is_table(_columns(bands[start:at], inked)):
            break
        steps.append(wider)
        drawn, returned = max(drawn, *(word.order for word in band)), returned or returns
    end = start + len(steps)
    if len(steps[-1]) > 1:  # Short lines at the end, set apart and all on the left, begin whatever follows.
        second = steps[-1][1][0]
        last = max(at for at in range(start, end) if any(word.left >= second for word in bands[at]))
        end = next((at for at in range(last + 1, end) if gap(bands[at - 1], bands[at]) > size / 2), end)
    return end, steps[end - start - 1]


def _add(inked: list[Stretch], band: Band, size: float) -> list[Stretch]:
    """A gutter may narrow, where a cell is full, to a width that would not have begun one."""
    merged: list[Stretch] = []
    for left, right in sorted(inked + [(word.left, _reach(word, band, size)) for word in band]):
        space = left - merged[-1][1] if merged else float("inf")
        if space >= _NEW_GUTTER * size or (
            space >= _NARROWEST_GUTTER * size and any(a[1] < left <= b[0] + 0.1 for a, b in pairwise(inked))
        ):
            merged.append((left, right))
        else:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
    return merged


def _reach(word: PageWord, band: Band, size: float) -> float:
    """A bullet or a number belongs to the text after it, however far that is indented."""
    clause = CLAUSE.fullmatch(word.text)
    if not (clause or BULLET.fullmatch(word.text) or NUMBERING.fullmatch(word.text)):
        return word.right
    level = [other for other in band if abs(other.middle - word.middle) < size / 2]
    if clause and not _opens_a_sentence(word, level, size):
        return word.right
    if any(0 <= word.left - other.right < _NEW_GUTTER * size for other in level):
        return word.right
    return min(
        (other.left for other in level if 0 < other.left - word.right < 3.5 * size), default=word.right
    )


def _opens_a_sentence(number: PageWord, level: list[PageWord], size: float) -> bool:
    first, *rest = sorted(level, key=lambda word: word.left)
    unbroken = all(after.left - before.right < _NEW_GUTTER * size for before, after in pairwise(rest))
    return first is number and len(rest) >= _SENTENCE_WORDS and unbroken


def _start_of_columns(bands: list[Band], first: int, start: int, inked: list[Stretch], size: float) -> int:
    """A later column may begin higher up than the first."""
    found = start
    for at in reversed(range(first, start)):
        if len(_add(inked, bands[at], size)) != len(inked) or gap(bands[at], bands[at + 1]) > 2 * size:
            break
        if min(word.left for word in bands[at]) > inked[0][1]:
            drawn_later = bands[at][0].order > min(word.order for word in bands[start])
            found = (
                at if drawn_later or any(abs(bands[at][0].left - left) < 2 for left, _ in inked) else found
            )
    return found


def _columns(bands: list[Band], inked: list[Stretch]) -> unruled.Columns:
    columns: unruled.Columns = [[] for _ in inked]
    gutters = [(before[1] + after[0]) / 2 for before, after in pairwise(inked)]
    for word in chain(*bands):
        columns[bisect(gutters, (word.left + word.right) / 2)].append(word)
    return [column for column in columns if column]


def _side_by_side(bands: list[Band], inked: list[Stretch], size: float) -> list[LayoutBlock]:
    columns = _columns(bands, inked)
    if len(columns) < 2 or len(lines_of(list(chain(*bands)))) < 2:
        return []
    if unruled.is_table(columns):
        rows = unruled.rows(columns, size)
        return [LayoutBlock([], rows)] if sum(sum(map(bool, row)) > 1 for row in rows) > 1 else []
    return [block for column in columns for block in arrange(column)]


def _plain(bands: list[Band]) -> list[LayoutBlock]:
    blocks: list[LayoutBlock] = []
    for line in lines_of(list(chain(*bands))):
        if line[0].table or not blocks or blocks[-1].table:
            blocks.append(LayoutBlock([], line[0].table))
        if not line[0].table:
            blocks[-1].lines.append(line)
    return blocks
