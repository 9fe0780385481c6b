"""CSV, with commas, semicolons, tabs or bars between its cells."""

import csv
import io
import re
from collections import Counter

from shared.core.errors import Invalid
from shared.text.decoding import decode

MAX_CELLS = 500_000

_DELIMITERS = "\t;,|"  # In a tie the first wins: prose is likelier to hold a comma than a tab.
_QUOTED = re.compile(r'(?<![^\t;,|\n ])(?:"[^"]*")+')
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)


def read(data: bytes, warnings: list[str]) -> dict[int, list[str]]:
    """The filled rows, by the number that a spreadsheet shows."""
    text = re.sub("\r+\n?", "\n", decode(data, warnings).replace("\r\n", "\n").replace("\x00", ""))
    named = _NAMED_DELIMITER.match(text)
    delimiter = named[1] if named else _delimiter(text[:100_000])
    lines = io.StringIO(text[named.end() :] if named else text)
    rows: dict[int, list[str]] = {}
    number = cells = 0
    try:
        for number, row in enumerate(
            csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
        ):
            cells += len(row) or 1
            check_cells(cells)
            if any(cell.strip() for cell in row):
                rows[number] = row
    except csv.Error:
        raise Invalid(
            f"In row {number + 1}: a double quote is not closed where its cell ends. "
            'Inside a cell, write it twice ("").'
        ) from None
    return rows


def _delimiter(sample: str) -> str:
    """The one that most lines have, and equally often. csv.Sniffer is misled by a title or decimal commas."""
    lines = _QUOTED.sub("x", sample).split("\n")

    def score(delimiter: str) -> float:
        counts = Counter(line.count(delimiter) for line in lines if delimiter in line)
        decimal = sum(line.count(",") == len(re.findall(r"\d,\d", line)) > 0 for line in lines)
        return counts.total() + max(counts.values(), default=0) - (decimal / 2 if delimiter == "," else 0)

    return max(_DELIMITERS, key=score)


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Invalid(f"The file holds more than {MAX_CELLS:,} cells. Split it.")
