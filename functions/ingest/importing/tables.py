"""Tables and links as Markdown, whichever format they came from."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from shared.text.delimited import check_cells

_SAFE_TARGET = re.compile(r"(?:https?|mailto|tel):|[^:]*(?:[/?#]|$)", re.IGNORECASE)


class Span(NamedTuple):
    """A filled cell, which may be merged over several rows and columns."""

    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1


def spread(spans: list[Span], *, gaps: bool = False) -> dict[int, list[str]]:
    """Rows by number. A merged cell's text is repeated, since a row is read without its neighbours.

    With `gaps`, one blank column stays wherever there were some between the filled ones.
    """
    check_cells(sum(span.rows * span.columns for span in spans))
    in_row = Counter(row for span in spans for row in range(span.row, span.row + span.rows))
    cells: dict[tuple[int, int], str] = {}
    for span in spans:
        title = in_row[span.row] == 1
        for row in range(span.row, span.row + (1 if title else span.rows)):
            for column in range(span.column, span.column + (1 if title else span.columns)):
                cells[row, column] = span.text
    rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    if gaps:
        covered = {
            column
            for span in spans
            if in_row[span.row] > 1
            for column in range(span.column, span.column + span.columns)
        }
        columns = sorted({*columns, *(column + 1 for column in columns[:-1] if column + 1 not in covered)})
    check_cells(len(rows) * len(columns) // 10)  # Scattered cells make a table of blanks.
    return {row: [cells.get((row, column), "") for column in columns] for row in rows}


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table, under whatever title stood above its header."""
    filled = [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    header = _header(filled)
    if header is None:
        return "\n".join("".join(row) for row in filled)
    titles, body = [" ".join(filter(None, row)) for row in filled[:header]], filled[header:]
    width = max(map(len, body))
    check_cells(width * len(body) // 10)
    body = [row + [""] * (width - len(row)) for row in body]
    # A cell merged over two columns leaves one of them twice.
    columns = [column for column, _ in groupby(column for column in zip(*body, strict=True) if any(column))]
    grouped = any(left[0] == right[0] != "" for left, right in pairwise(columns))
    if grouped and len(body) > 2 and not has_figures(body[1]):  # "Fee" above both "Adult" and "Child".
        columns = [(" ".join(dict.fromkeys(column[:2])).strip(), *column[2:]) for column in columns]
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in zip(*columns, strict=True)]
    lines.insert(1, " | ".join(["---"] * len(columns)))
    return "\n\n".join([*titles, "\n".join(f"| {line} |" for line in lines)])


def has_figures(row: Sequence[str]) -> bool:
    return any(map(str.isdigit, "".join(row)))


def _header(rows: list[list[str]]) -> int | None:
    counts = [sum(map(bool, row)) for row in rows]
    first = next((at for at, count in enumerate(counts) if count > 1), None)
    if first is None:
        return None
    widest = max(counts)
    if (
        first
        and widest == 2
        and not "".join(rows[first - 1][:-1])
        and len(rows[first - 1]) == len(rows[first])
    ):
        return first - 1  # Two columns, and no name over the first.
    # A note such as "Exported, 1 March" fills only the start of its row.
    full = next(at for at, count in enumerate(counts) if count > widest / 2)
    return full if first < full < first + 10 and not has_figures(rows[full]) else first


def link(label: str, target: str) -> str:
    """Only the label, when it says where the link goes or when the target is no place to send a member."""
    target = target.strip()
    said = label.strip() in (target, target.removeprefix("mailto:"), target.removeprefix("tel:"))
    if not label.strip() or not target or said or target[0] == "#" or not _SAFE_TARGET.match(target):
        return label
    escaped = re.sub(r"[\s()<>]", lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), target)
    return f"[{label}]({escaped})"
