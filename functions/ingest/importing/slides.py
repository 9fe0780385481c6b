"""PowerPoint presentations: what the audience is shown, with a heading for each slide."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from functions.ingest.importing import formatting, numbering, office, tables, values
from functions.ingest.importing.reading import Reading

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_KINDS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read(data: bytes, reading: Reading) -> None:
    office.open_archive(data)
    deck: Any = pptx.Presentation(io.BytesIO(data))
    parts: list[str] = []
    footers: dict[str, None] = {}
    hidden, noted, pictured = [], [], []
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        title = slide.shapes.title
        if title is not None and (heading := " ".join(_lines(title.text_frame))):
            parts.append(f"{'##' if parts else '#'} {heading}")
        elif parts:
            # Without a heading, its text would read as part of the previous slide.
            parts.append(f"## {number}")
        for shape in _in_reading_order(slide.shapes):
            role = shape.placeholder_format.type if shape.is_placeholder else None
            if isinstance(shape, Picture):
                pictured.append(number)
            elif role == PP_PLACEHOLDER.FOOTER:
                footers[shape.text] = None
            elif shape != title and role not in _FURNITURE:
                parts.append(_shape(shape, bulleted=role in _BULLETED))
        if slide.has_notes_slide and getattr(slide.notes_slide.notes_text_frame, "text", "").strip():
            noted.append(number)
    reading.add_document("\n\n".join(filter(None, [*parts, *footers])))
    for numbers, what in (
        (hidden, "These slides are hidden, so were left out"),
        (noted, "The speaker's notes on these slides were left out"),
        (pictured, "The pictures on these slides were not read"),
    ):
        if numbers:
            reading.warnings.append(f"{what}: {values.some(dict.fromkeys(numbers))}.")


def _in_reading_order(shapes: Any) -> Iterator[Any]:
    shown = [shape for shape in shapes if not shape.element.xpath("./*/p:cNvPr[@hidden='1']")]
    for shape in _ordered(shown):
        if isinstance(shape, GroupShape):
            yield from _in_reading_order(shape.shapes)
        else:
            yield shape


def _ordered(shapes: list[Any]) -> list[Any]:
    """Columns one after another, so that a heading stays with the text below it. Otherwise downwards."""
    if len(columns := _parted(shapes, "left", "width")) > 1:
        # A short label beside each figure makes rows, not columns.
        rows = _parted(shapes, "top", "height")
        if len(rows) < 3 or len(rows) <= len(columns):
            return [shape for column in columns for shape in _ordered(column)]
    bands = _parted(shapes, "top", "height")
    if len(bands) < 2:
        return sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
    stretches: list[list[Any]] = []
    for band in bands:
        joined = stretches[-1] + band if stretches and len(band) > 1 and len(stretches[-1]) > 1 else []
        if joined and len(joined) < len(shapes) and len(_parted(joined, "left", "width")) > 1:
            stretches[-1] = joined
        else:
            stretches.append(band)
    return [shape for stretch in stretches for shape in _ordered(stretch)]


def _parted(shapes: list[Any], start: str, length: str) -> list[list[Any]]:
    """Groups with space between them in one direction. Boxes often overlap a little at their edges."""
    groups: list[list[Any]] = []
    end = float("-inf")
    for shape in sorted(shapes, key=lambda shape: getattr(shape, start) or 0):
        at, size = getattr(shape, start) or 0, getattr(shape, length) or 0
        if at >= end:
            groups.append([])
        groups[-1].append(shape)
        end = max(end, at + 0.9 * size)
    return groups


def _shape(shape: Any, *, bulleted: bool) -> str:
    if shape.has_text_frame:
        return _paragraphs(shape.text_frame, bulleted=bulleted)
    if getattr(shape, "has_table", False):
        spans = [
            tables.Span(text, row, column, cell.span_height, cell.span_width)
            for row, line in enumerate(shape.table.rows)
            for column, cell in enumerate(line.cells)
            if not cell.is_spanned and (text := " ".join(_lines(cell.text_frame)))
        ]
        return tables.markdown(list(tables.spread(spans).values()))
    if getattr(shape, "has_chart", False):
        return "\n\n".join(map(_plot, shape.chart.plots))
    return "\n".join(  # SmartArt keeps its text in a part of its own.
        f"- {text}"
        for link in shape.element.xpath(".//*[local-name()='relIds']/@r:dm")
        for paragraph in etree.fromstring(
            shape.part.related_part(link).blob, etree.XMLParser(resolve_entities=False)
        ).iter("{*}p")
        if (text := _text(paragraph, shape.part))
    )


def _plot(plot: Any) -> str:
    columns = [
        [series.name, *("" if figure is None else f"{figure:.12g}" for figure in series.values)]
        for series in plot.series
    ]
    return tables.markdown(list(zip(["", *plot.categories], *columns, strict=False)))


def _lines(frame: Any) -> list[str]:
    return [text for paragraph in frame.paragraphs if (text := _text(paragraph._p, frame.part))]


def _paragraphs(frame: Any, *, bulleted: bool) -> str:
    lines: list[str] = []
    counts: dict[int, int] = {}
    for paragraph in frame.paragraphs:
        if not (text := _text(paragraph._p, frame.part)):
            continue
        level = paragraph.level
        none, bullet, number, font = (
            paragraph._p.find(f"{{*}}pPr/{{*}}bu{name}") for name in ("None", "Char", "AutoNum", "Font")
        )
        counts = {at: count for at, count in counts.items() if at < level + (number is not None)}
        indent = "    " * level if lines else ""
        if number is not None:
            counts[level] = counts.get(level, int(number.get("startAt", 1)) - 1) + 1
            label = numbering.written(counts[level], _KINDS.get(number.get("type", "")[:7], "1"))
            lines.append(f"{indent}{'' if label.isdigit() else '- '}{label}. {text}")
        elif bullet is not None:
            sign = formatting.in_font(
                bullet.get("char", ""), "" if font is None else font.get("typeface", "")
            )
            lines.append(f"{indent}- {sign + ' ' if sign and sign in formatting.TICKS else ''}{text}")
        else:
            lines.append(f"{indent}- {text}" if bulleted and none is None else f"\n{text}\n")
    return "\n".join(lines).replace("\n\n\n", "\n\n").strip()


def _text(paragraph: Any, part: Any) -> str:
    pieces = []
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        look = found.attrib if (found := run.find("{*}rPr")) is not None else {}
        text = run.findtext("{*}t", " ")
        font = run.find("{*}rPr/{*}sym" if "\uf000" <= text[:1] <= "\uf0ff" else "{*}rPr/{*}latin")
        links = run.xpath("./*/*[local-name()='hlinkClick']/@*[local-name()='id']")
        if links and links[0] in part.rels and part.rels[links[0]].is_external:
            text, font = tables.link(text, part.rels[links[0]].target_ref), None
        pieces.append(
            formatting.TextRun(
                text,
                "" if font is None else font.get("typeface", ""),
                struck=look.get("strike", "noStrike") != "noStrike",
                raised=float(look.get("baseline", "0").rstrip("%")) > 0,
            )
        )
    return " ".join(formatting.join(pieces).split())
