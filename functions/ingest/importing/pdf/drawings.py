"""What a page of a PDF has besides text: ruled lines, bullets and pictures."""

import ctypes
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

Box = tuple[float, float, float, float]

# A page with more shapes than this holds an illustration.
_MAX_RULES = 6_000
_MAX_DOTS = 200


@dataclass
class Drawings:
    rules: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    pictures: float = 0  # The share of the page that they cover.
    much: bool = False  # Enough to be letters that were turned into shapes.


def read(page: pdfium.PdfPage) -> Drawings:
    found, strokes = Drawings(), 0
    frames = [pdfium.PdfMatrix()]
    for item in page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM]):
        matrix = item.get_matrix().multiply(frames[item.level])
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            frames[item.level + 1 :] = [matrix]
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            found.pictures += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif len(found.rules) <= _MAX_RULES:
            strokes += raw.FPDFPath_CountSegments(item)
            left, low, right, high = box = frames[item.level].on_rect(*item.get_bounds())
            if 2 < right - left < 7 and abs(right - left - high + low) < 1:
                found.dots.append(box)
            else:
                found.rules += _rules(item, matrix)
    found.much = found.pictures > 0 or strokes > 100
    found.pictures /= page.get_width() * page.get_height() or 1
    if len(found.rules) > _MAX_RULES or len(found.dots) > _MAX_DOTS:
        found.rules, found.dots = [], []
    return found


def _rules(path: pdfium.PdfObject, matrix: pdfium.PdfMatrix) -> list[Box]:
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    rules: list[Box] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    start = (0.0, 0.0)
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_RULES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        end = matrix.on_point(x.value, y.value)
        short, long = sorted((abs(end[0] - start[0]), abs(end[1] - start[1])))
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO and short < 1:
            if long > 3:
                rules.append((start[0], start[1], end[0], end[1]))
            elif long > 0.01:
                stroked.value = 1  # Word draws a rule as a thin filled box. A thick one is only shading.
        start = end
    return rules if stroked.value else []
