"""Excel 97-2003 workbooks (.xls)."""

import io
from itertools import pairwise
from typing import Any

import xlrd

from functions.ingest.importing import formatting, tables, values
from functions.ingest.importing.sheets.number_formats import show
from functions.ingest.importing.sheets.sheet import Cell, Sheet
from shared.core.errors import Invalid


def sheets(data: bytes, warnings: list[str]) -> list[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Invalid("The file is protected by a password. Save a copy without one.") from None
        raise
    found = []
    for sheet in book.sheets():
        merged = {
            (top, left): (bottom - top, right - left) for top, bottom, left, right in sheet.merged_cells
        }
        cells = {
            (row, column): text
            for row in range(sheet.nrows)
            for column in range(sheet.row_len(row))
            if (text := _text(book, sheet, row, column)).strip()
        }
        spans = [
            tables.Span(text, row + 1, column, *merged.get((row, column), ()))
            for (row, column), text in cells.items()
            if not (sheet.visibility or _hidden(sheet.rowinfo_map, row) or _hidden(sheet.colinfo_map, column))
        ]
        if len(spans) < len(cells):
            warnings.append(f"What is hidden in {values.shown(sheet.name)} was left out.")
        if spans:
            found.append(Sheet(sheet.name, tables.spread(spans, gaps=True)))
    return found


def _hidden(lines: dict[int, Any], number: int) -> bool:
    return number in lines and bool(lines[number].hidden)


def _run(text: str, font: Any) -> formatting.TextRun:
    return formatting.TextRun(text, font.name, bool(font.struck_out), font.escapement == 1)


def _text(book: Any, sheet: Any, row: int, column: int) -> Cell:
    cell = sheet.cell(row, column)
    value, day = cell.value, None
    if cell.ctype == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(value, book.datemode)
        day = value.date()
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code[value]
    look = book.xf_list[cell.xf_index]
    shown = show(value, book.format_map[look.format_key].format_str or "")
    starts = [(0, look.font_index), *sheet.rich_text_runlist_map.get((row, column), [])]
    text = Cell(
        formatting.join(
            _run(shown[start:end], book.font_list[font])
            for (start, font), (end, _) in pairwise([*starts, (len(shown), 0)])
        )
    )
    text.bold = book.font_list[look.font_index].weight > 500
    text.day = day
    if link := sheet.hyperlink_map.get((row, column)):
        text.link = link.url_or_path if link.type == "url" else ""
    return text
