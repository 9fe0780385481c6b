"""The tables on one sheet, which may stand above or beside each other."""

import re
from collections.abc import Sequence

from functions.ingest.importing import tables
from functions.ingest.importing.sheets.sheet import Cell

Rows = dict[int, list[str]]

_FIGURE = re.compile(r"(?i)\W*(?:rs|inr|usd)?\W*\d")
_IN_PLACE_OF_A_FIGURE = re.compile(r"(?i)\W*(?:free|nil|none|n/?a|tb[acd]|closed|on request|varies)?\W*")


def split(rows: Rows) -> list[list[list[str]]]:
    """In reading order."""
    return [
        list(table.values())
        for side in _side_by_side(rows)
        for band in _stacked(side)
        for table in _side_by_side(band)
    ]


def filled(row: Sequence[str]) -> int:
    return len(_used(row))


def _used(row: Sequence[str]) -> set[int]:
    return {at for at, cell in enumerate(row) if cell.strip()}


def _side_by_side(rows: Rows) -> list[Rows]:
    """An empty column parts two tables when names follow it. Figures belong to the names on its left."""
    used = set().union(*map(_used, rows.values()))
    starts = [min(used, default=0)]
    for at in sorted(used):
        if at - 1 in used or at + 1 not in used or sum(starts[-1] <= left < at for left in used) < 2:
            continue
        left, right = (
            [cell for row in rows.values() for cell in row[column : column + 1] if cell.strip()]
            for column in (starts[-1], at)
        )
        names = sum(not _FIGURE.match(cell) and "@" not in cell for cell in set(right)) > 0.7 * len(right)
        beside = [(filled(row[starts[-1] : at]), filled(row[at:])) for row in rows.values()]
        uneven = any(after > 1 and not before for before, after in beside)
        if names or uneven or right[0] in left[:2]:
            starts.append(at)
    return [
        {number: row[start:end] for number, row in rows.items() if filled(row[start:end])}
        for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]


def _stacked(rows: Rows) -> list[Rows]:
    """After an empty row, a header begins another table, with or without a title above it."""
    groups: list[Rows] = [{}]
    body: list[list[str]] = []  # The rows of the current table that have several cells.
    for number, row in rows.items():
        if len(body) > 1 and number - 1 not in rows:
            titled = filled(row) == 1
            at = number + (1 if number + 1 in rows else 2) * titled
            header = rows.get(at, [])
            after_figures = titled and tables.has_figures(body[-1]) and not tables.has_figures(header)
            if filled(header) > 1 and (after_figures or _is_header(header, rows.get(at + 1, []), body)):
                groups.append({})
                body = []
        groups[-1][number] = row
        if filled(row) > 1:
            body.append(row)
    return groups


def _is_header(row: list[str], following: list[str], above: list[list[str]]) -> bool:
    if filled(following) < 2:
        return False
    if _is_bold(above[0]) and not _is_bold(above[-1]) and _is_bold(row) and not _is_bold(following):
        return not any(_FIGURE.match(cell) and not re.fullmatch(r"20\d\d", cell) for cell in row)
    if any(map(_FIGURE.match, row)) or (_is_bold(above[0]) and not _is_bold(row)):
        return False
    names = {at for at in _used(row) if not _IN_PLACE_OF_A_FIGURE.fullmatch(row[at])}
    figures = {at for cells in (following, above[-1]) for at, cell in enumerate(cells) if _FIGURE.match(cell)}
    return bool(figures and figures & _used(following) <= names and figures & names) or not (
        _used(row) <= _used(above[0]) | _used(above[-1])
    )


def _is_bold(row: list[str]) -> bool:
    return all(isinstance(cell, Cell) and cell.bold for cell in row if cell.strip())
