"""A letter on A4, with its photos on the pages after it."""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from io import BytesIO
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Image, KeepTogether, PageBreak, Paragraph, SimpleDocTemplate

from shared.core.errors import Problem
from shared.features.civic.letters.layout import LetterBlock, Style
from shared.features.civic.letters.letter import Letter
from shared.text.wording import Wording

_REGULAR, _BOLD = "DejaVuSerif", "DejaVuSerif-Bold"
_DEVANAGARI_FONTS = {_REGULAR: "NotoSerifDevanagari-Regular", _BOLD: "NotoSerifDevanagari-Bold"}
_DEVANAGARI = re.compile("[\u0900-\u097f]")
# A word is shaped in the font of its first letter, so a change of font must end the word.
_UNSEEN_SPACE = '<font size="0.01"> </font>'
_MARGIN = 22 * mm
_PHOTO_BOX = (160 * mm, 108 * mm)  # Two to a page.

# ASCII85 is done in pure Python, and makes the photos a quarter larger.
rl_config.useA85 = 0
# ReportLab's fonts are shared by the whole process, and keep a reading position.
_one_at_a_time = threading.Lock()


def render(say: Wording, letter: Letter, layout: list[LetterBlock], photos: Sequence[bytes]) -> bytes:
    with _one_at_a_time:
        return _render(say, letter, layout, photos)


def _render(say: Wording, letter: Letter, layout: list[LetterBlock], photos: Sequence[bytes]) -> bytes:
    _check_printable(layout)
    story = list(_text(layout))
    if photos:
        story += [PageBreak(), *_photos(say, photos)]
    output = BytesIO()
    SimpleDocTemplate(
        output,
        pagesize=A4,
        leftMargin=_MARGIN,
        rightMargin=_MARGIN,
        topMargin=_MARGIN,
        bottomMargin=_MARGIN,
        title=letter.subject,
        author=letter.sender.partition("\n")[0],
        subject="",
        creator="",
        lang=letter.language,
    ).build(story, onLaterPages=_number_page)
    return output.getvalue()


def _check_printable(layout: list[LetterBlock]) -> None:
    """A character that the font lacks would be printed as an empty box, in a letter to an authority."""
    text = "".join(block.text for block in layout).replace("\n", "")
    if lacking := unprintable(text):
        raise Problem(409, "letter_characters", characters=" ".join(lacking[:10]))


def unprintable(text: str) -> list[str]:
    known = _characters(_REGULAR, _BOLD)
    if _DEVANAGARI.search(text):
        known |= _characters(*_DEVANAGARI_FONTS.values())
    return [character for character in dict.fromkeys(text) if character not in known]


@cache
def _characters(*names: str) -> frozenset[str]:
    """Those that all these fonts have. The fonts can be used from then on."""
    fonts = [TTFont(name, Path(__file__).parent / "fonts" / f"{name}.ttf") for name in names]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return frozenset(map(chr, set.intersection(*(set(font.face.charToGlyph) for font in fonts))))


def _paragraph(text: str, style: ParagraphStyle, bullet: str | None = None) -> Paragraph:
    if _characters(_REGULAR, _BOLD).issuperset(text.replace("\n", "")):
        return Paragraph(escape(text).replace("\n", "<br/>"), style, bullet)
    own = _characters(*_DEVANAGARI_FONTS.values())

    def marked(word: re.Match[str]) -> str:
        if _characters(_REGULAR, _BOLD).issuperset(word[0]) and not own.issuperset(word[0]):
            return f'<font name="{style.fontName}">{escape(word[0])}</font>'
        runs = ((is_own, escape("".join(run))) for is_own, run in groupby(word[0], own.__contains__))
        return _UNSEEN_SPACE.join(
            run if is_own else f'<font name="{style.fontName}">{run}</font>' for is_own, run in runs
        )

    shaped = ParagraphStyle(
        style.name, style, fontName=_DEVANAGARI_FONTS[style.fontName], leading=17, shaping=1
    )
    return Paragraph(re.sub(r"\S+", marked, text).replace("\n", "<br/>"), shaped, bullet)


@cache
def _styles() -> dict[Style, ParagraphStyle]:
    text = ParagraphStyle("text", fontName=_REGULAR, fontSize=10.5, leading=15, spaceAfter=9)
    return {
        "text": text,
        "address": ParagraphStyle("address", text, spaceAfter=14),
        "subject": ParagraphStyle("subject", text, fontName=_BOLD, spaceAfter=4),
        "heading": ParagraphStyle(
            "heading", text, fontName=_BOLD, spaceBefore=8, spaceAfter=3, keepWithNext=1
        ),
        "item": ParagraphStyle("item", text, leftIndent=14, spaceAfter=3, bulletFontName=_REGULAR),
        "signature": ParagraphStyle("signature", text, spaceBefore=34),
    }


def _text(layout: list[LetterBlock]) -> Iterator[Flowable]:
    for block, following in zip(layout, [*layout[1:], None], strict=True):
        for part in block.text.split("\n\n"):
            bullet = "•" if block.style == "item" else None
            paragraph = _paragraph(part, _styles()[block.style], bullet)
            if following and following.style == "signature":
                paragraph.keepWithNext = True
            yield paragraph


def _photos(say: Wording, photos: Sequence[bytes]) -> Iterator[Flowable]:
    for number, jpeg in enumerate(photos, 1):
        caption = _paragraph(say("letter_text.photo", number=number), _styles()["heading"])
        yield KeepTogether([caption, Image(BytesIO(jpeg), *_PHOTO_BOX, kind="proportional", hAlign="LEFT")])


def _number_page(canvas: Canvas, document: SimpleDocTemplate) -> None:
    canvas.setFont(_REGULAR, 9)
    canvas.drawCentredString(A4[0] / 2, _MARGIN / 2, str(document.page))
