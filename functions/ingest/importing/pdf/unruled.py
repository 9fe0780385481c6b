"""Tables that only white space holds together."""

from itertools import pairwise
from statistics import mean, median

from functions.ingest.importing.pdf.lines import cell_text, gap, lines_of
from functions.ingest.importing.pdf.pages import PageWord

Columns = list[list[PageWord]]


def is_table(columns: Columns) -> bool:
    """Whether these columns are read across, rather than one after another."""
    if any(word.table for column in columns for word in column):
        return False
    lines = [lines_of(column) for column in columns]
    lengths = [mean(map(len, column)) for column in lines]
    if _drawn_downwards(columns):
        return min(lengths) < 2.5 and len({len(column) for column in lines}) == 1 and len(lines[0]) > 1
    if _drawn_by_cell(columns):
        return True
    wrapped = [mean(line[0].text[0].islower() for line in column) for column in lines]
    prose = [n >= 6 or (n >= 3.5 and share >= 0.4) for n, share in zip(lengths, wrapped, strict=True)]
    return not (all(prose) and min(map(len, lines)) > 2)


def rows(columns: Columns, size: float) -> list[list[str]]:
    column_of = {word: at for at, column in enumerate(columns) for word in column}
    groups = lines_of(list(column_of)) if _drawn_downwards(columns) else _as_drawn(column_of, size)
    found: list[list[PageWord]] = []
    for group in sorted(groups, key=lambda group: min(word.top for word in group)):
        filled = {column_of[word] for word in group}
        wraps = 0 not in filled or (group[0].text[0].islower() and len(filled) < len(columns))
        if found and wraps and gap(found[-1], group) < 0.4 * size:
            found[-1] += group
        else:
            found.append(group)
    return [
        [cell_text([w for w in row if column_of[w] == at]) for at in range(len(columns))] for row in found
    ]


def _drawn_downwards(columns: Columns) -> bool:
    """Most programs draw text in the order in which it is read."""
    return all(
        median(word.order for word in lines_of(left)[-1]) < median(word.order for word in lines_of(right)[0])
        for left, right in pairwise(columns)
    )


def _drawn_by_cell(columns: Columns) -> bool:
    """Drawing goes back to an earlier column only a few times, though more than a stray line explains."""
    order = [at for _, at in sorted((word.order, at) for at, column in enumerate(columns) for word in column)]
    returns = sum(after < before for before, after in pairwise(order))
    lines = [len(lines_of(column)) for column in columns]
    return max(lines) / 8 <= returns < min(lines) - 1


def _as_drawn(column_of: dict[PageWord, int], size: float) -> list[list[PageWord]]:
    """A cell is drawn whole, however it wraps, so a row ends where drawing goes back to the left."""
    groups: list[list[PageWord]] = []
    bottom = 0.0
    for word in sorted(column_of, key=lambda word: word.order):
        if not groups or column_of[word] < column_of[groups[-1][-1]] or word.top - bottom > 0.4 * size:
            groups.append([])
            bottom = word.bottom
        groups[-1].append(word)
        bottom = max(bottom, word.bottom)
    return groups
