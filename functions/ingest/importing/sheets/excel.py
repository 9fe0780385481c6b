"""Excel workbooks (.xlsx), as they look on screen."""

import io
import re
import warnings as python_warnings
from datetime import datetime
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.cell.text import InlineFont
from openpyxl.utils import range_boundaries

from functions.ingest.importing import formatting, office, tables, values
from functions.ingest.importing.sheets.number_formats import show
from functions.ingest.importing.sheets.sheet import Cell, Sheet
from shared.core.errors import Invalid
from shared.text import delimited

# openpyxl warns of each feature that it could not save again, and nothing is saved here.
python_warnings.filterwarnings("ignore", module="openpyxl")

_RANGE = re.compile(rb'<(?:\w+:)?(?:mergeCell|hyperlink) [^<>]*?ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LINK_FORMULA = re.compile(r'=HYPERLINK\("([^"]+)"\s*[,)]', re.IGNORECASE)


def sheets(data: bytes, warnings: list[str]) -> list[Sheet]:
    has_formulas = _survey(office.open_archive(data))
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False, rich_text=True)
    formulas = openpyxl.load_workbook(io.BytesIO(data), keep_links=False) if has_formulas else None
    found = []
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            warnings.append(f"The hidden sheet {values.shown(sheet.title)} was left out.")
        elif spans := _spans(sheet, formulas[sheet.title] if formulas else None, warnings):
            found.append(Sheet(sheet.title, tables.spread(spans, gaps=True)))
    return found


def _survey(archive: ZipFile) -> bool:
    """Refuse too many cells before openpyxl builds them, and tell whether any has a formula."""
    cells, has_formulas = 0, False
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            xml = archive.read(name)
            cells += xml.count(b"</c>") + xml.count(b":c>")
            for reference in _RANGE.findall(xml):
                left, top, right, bottom = range_boundaries(reference.decode())
                cells += (right - left + 1) * (bottom - top + 1)
            delimited.check_cells(cells)
            has_formulas = has_formulas or b"</f>" in xml or b":f>" in xml
    return has_formulas


def _spans(sheet: Any, formulas: Any, warnings: list[str]) -> list[tables.Span]:
    merged = {(area.min_row, area.min_col): area.size for area in sheet.merged_cells.ranges}
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    hidden_columns = {
        n for c in sheet.column_dimensions.values() if c.hidden for n in range(c.min, c.max + 1)
    }
    spans, hidden, failed = [], [], []
    # iter_rows would make every blank cell up to the last formatted one, which is often a million rows down.
    for (row, column), cell in sheet._cells.items():
        source = formulas.cell(row, column) if formulas else None
        formula = str(source.value) if source and source.data_type == "f" else ""
        if cell.value is None and formula and cell.data_type == "n":
            raise Invalid(
                f"The formula in {cell.coordinate} of {values.shown(sheet.title)} has never been worked out. "
                "Open the file in a spreadsheet program and save it again."
            )
        if cell.value is None or not (text := _text(cell, formula)).strip():
            continue
        if row in hidden_rows or column in hidden_columns:
            hidden.append(f"row {row}" if row in hidden_rows else f"column {cell.column_letter}")
            continue
        if cell.data_type == "e":
            failed.append(cell.coordinate)
        size = merged.get((row, column), {"rows": 1, "columns": 1})
        spans.append(tables.Span(text, row, column, size["rows"], size["columns"]))
    for names, what in ((hidden, "are hidden, so were left out"), (failed, "show a formula's error")):
        if names:
            warnings.append(
                f"In {values.shown(sheet.title)}, these {what}: {values.some(dict.fromkeys(names))}."
            )
    return spans


def _run(text: str, font: Any) -> formatting.TextRun:
    name = (font.rFont if isinstance(font, InlineFont) else font.name) or ""
    return formatting.TextRun(
        openpyxl.utils.escape.unescape(text), name, bool(font.strike), font.vertAlign == "superscript"
    )


def _text(cell: Any, formula: str) -> Cell:
    font = cell.font
    parts = cell.value if isinstance(cell.value, CellRichText) else [show(cell.value, cell.number_format)]
    runs = [_run(part, font) if isinstance(part, str) else _run(part.text, part.font) for part in parts]
    text = Cell(formatting.join(runs))
    text.bold = bool(font.b)
    if cell.hyperlink:
        text.link = cell.hyperlink.target or ""
    elif found := _LINK_FORMULA.match(formula):
        text.link = found[1]
    if isinstance(cell.value, datetime):
        text.day = cell.value.date()
    return text
