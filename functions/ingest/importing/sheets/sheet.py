"""A sheet's rows, and the records under its header."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import islice

from functions.ingest.importing import values
from shared.core.errors import Invalid
from shared.text.markdown import without_struck

MAX_COLUMNS = 200
_HEADER_WITHIN = 30


class Cell(str):
    """The text that a workbook shows, with what it knows besides."""

    link = ""
    bold = False
    day: date | None = None


@dataclass
class Sheet:
    name: str
    rows: dict[int, list[str]]  # The filled ones, by the number that a spreadsheet shows.

    def place(self, number: int) -> str:
        return f"row {number} of {values.shown(self.name)}" if self.name else f"row {number}"

    def header(self, recognise: Callable[[list[str]], bool]) -> int | None:
        """The number of the row that names the columns. A title and notes may stand above it."""
        return next((n for n, row in islice(self.rows.items(), _HEADER_WITHIN) if recognise(row)), None)

    def records(self, header: int, warnings: list[str]) -> list[tuple[str, dict[str, str]]]:
        """Each row under the header, with its place."""
        names: dict[str, int] = {}
        width = len(self.rows[header])
        used = {at for row in self.rows.values() for at, cell in enumerate(row[:width]) if cell.strip()}
        if len(used) > MAX_COLUMNS:
            raise Invalid(f"The sheet has more than {MAX_COLUMNS} columns. Remove those that are not needed.")
        for at in sorted(used):
            name = self.rows[header][at].strip() or f"column {at + 1}"
            while name in names:
                name += " "  # A repeat must not hide the first.
            names[name] = at
        records, struck, repeat = [], [], _spelling(self.rows[header])
        for number, row in self.rows.items():
            if number <= header or _spelling(row) == repeat:
                continue
            if any(cell.strip() for cell in row[width:]):
                raise Invalid(
                    f"In {self.place(number)}: there are more cells than the header has names. "
                    "Put double quotes around text that holds a comma or semicolon."
                )
            cells = {name: _not_struck(row[at]) if at < len(row) else "" for name, at in names.items()}
            if any(cell.strip() for cell in cells.values()):
                records.append((self.place(number), cells))
            else:
                struck.append(self.place(number))
        if struck:
            warnings.append(f"Struck out, so left out: {values.some(struck)}.")
        above = [
            n for n, row in self.rows.items() if n < header and sum(bool(cell.strip()) for cell in row) > 2
        ]
        if above:
            warnings.append(f"Above the header, so left out: {values.some(map(self.place, above))}.")
        return records


def _not_struck(cell: str) -> str:
    """A workbook's cell without what is struck out in it."""
    if not isinstance(cell, Cell) or "~~" not in cell:
        return cell
    rest = Cell(without_struck(cell))
    rest.link = cell.link if rest else ""
    return rest


def _spelling(row: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in row if cell.strip()]


def exact(cell: str) -> str:
    """A workbook knows which date it shows as 01/02/27."""
    return cell.day.isoformat() if isinstance(cell, Cell) and cell.day else cell
