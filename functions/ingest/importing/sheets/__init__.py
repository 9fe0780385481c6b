"""Excel and CSV. A sheet of questions and answers is an article a row; any other stays a table."""

import importlib
import re
from collections.abc import Sequence

from functions.ingest.importing import records, tables
from functions.ingest.importing.reading import Reading, check_count, check_length
from functions.ingest.importing.sheets import layout
from functions.ingest.importing.sheets.sheet import Cell, Sheet, exact
from shared.core.errors import Invalid
from shared.text import delimited


def load(name: str, data: bytes, warnings: list[str]) -> list[Sheet]:
    reader = {b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "old_excel"}.get(data[:4])
    if reader is None and name.lower().endswith((".xlsx", ".xlsm")):
        raise Invalid("This is not an Excel workbook, or it is damaged. Open it and save it again as .xlsx.")
    if reader is None:
        return [Sheet("", delimited.read(data, warnings))]
    sheets: list[Sheet] = importlib.import_module(f"{__name__}.{reader}").sheets(data, warnings)
    if len(sheets) == 1:
        sheets[0].name = ""  # The sheet's name adds nothing here, and a CSV of the same table has none.
    return sheets


def read(data: bytes, reading: Reading) -> None:
    rows: list[tuple[str, dict[str, str]]] = []
    sections = []
    for sheet in load(reading.name, data, reading.warnings):
        header = sheet.header(records.describes_articles)
        if header is None:
            check_length(sum(len(cell) for row in sheet.rows.values() for cell in row))
            sections += [f"## {sheet.name}"] * bool(sheet.name) + _tables(sheet)
            if (near := sheet.header(_mentions_questions)) is not None:
                reading.warnings.append(
                    f"Kept as one table. For an article a row, name two columns in {sheet.place(near)} "
                    '"question" and "answer".'
                )
        else:
            check_count(len(rows) + sum(number > header for number in sheet.rows))
            rows += sheet.records(header, reading.warnings)
    records.add_records(reading, [(place, {n: _value(n, c) for n, c in row.items()}) for place, row in rows])
    if sections:
        reading.add_document("\n\n".join(sections), title=reading.title_from_name)


def _mentions_questions(row: Sequence[str]) -> bool:
    return layout.filled(row) > 1 and any(
        len(cell) < 30 and re.search("(?i)question|answer", cell) for cell in row
    )


def _value(name: str, cell: str) -> str:
    if not isinstance(cell, Cell):
        return cell
    field = found.field if (found := records.column(name)) else None
    if field == "url":
        return cell.link or cell
    return _linked(cell) if field == "content" else exact(cell) if field in records.DATES else cell


def _linked(cell: str) -> str:
    return tables.link(cell, cell.link) if isinstance(cell, Cell) else cell


def _tables(sheet: Sheet) -> list[str]:
    return [tables.markdown([list(map(_linked, row)) for row in rows]) for rows in layout.split(sheet.rows)]
