"""What is laid over a page of a PDF: a reviewer's strike-outs, and the values in a form's fields."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from functions.ingest.importing import formatting
from functions.ingest.importing.pdf.drawings import Box

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def strike_outs(page: pdfium.PdfPage) -> list[Box]:
    lines, area = [], raw.FS_QUADPOINTSF()
    for mark in _annotations(page, raw.FPDF_ANNOT_STRIKEOUT):
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(mark)):
            raw.FPDFAnnot_GetAttachmentPoints(mark, index, area)
            across, middle = (area.x1, area.x2, area.x3, area.x4), (area.y1 + area.y2 + area.y3 + area.y4) / 4
            lines.append((min(across), middle, max(across), middle))
    return lines


def fields(page: pdfium.PdfPage) -> list[tuple[Box, str]]:
    found, box = [], raw.FS_RECTF()
    for field in _annotations(page, raw.FPDF_ANNOT_WIDGET):
        state = _entry(field, b"AS")
        text = formatting.box(state != "Off") if state else " ".join(_entry(field, b"V").split())
        if text and raw.FPDFAnnot_GetRect(field, box):
            found.append(((box.left, box.bottom, box.right, box.top), text))
    return found


def _annotations(page: pdfium.PdfPage, kind: int) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        found = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(found) == kind and not raw.FPDFAnnot_GetFlags(found) & _NOT_SHOWN:
            yield found
        raw.FPDFPage_CloseAnnot(found)


def _entry(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    text = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, text, size)
    return bytes(text)[:-2].decode("utf-16-le", "replace")
