"""A page of a PDF as PDFium reads it, measured from the top left once its text is upright."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from shared.importing.pdf import drawings
from shared.importing.pdf.drawings import Box

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|cmbx")
# PDFium marks a hyphen that ends a line, and Word draws its bullets from private corners of symbol fonts.
_STAND_INS = {2: "-", 0xFFFE: "-", 0xAD: "-", 0x7F: "•"} | dict.fromkeys(
    (0xF0B7, 0xF0A7, 0xF0D8, 0xF0FC), "•"
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_UNREADABLE = re.compile("[\x00-\x1f\ue000-\uf8ff\ufffd]")


@dataclass(slots=True, eq=False)
class Word:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    order: int  # In which the page draws it.
    bold: bool = False
    link: str = ""
    joined: bool = False  # No space comes before it.
    table: list[list[str]] | None = None  # A ruled table takes its place in the layout as one large word.

    def is_in(self, box: Box) -> bool:
        return box[0] <= (self.left + self.right) / 2 < box[2] and box[1] <= self.middle < box[3]

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass
class Page:
    box: Box
    words: list[Word]
    sideways: str  # Text at an angle to the rest: a stamp or a watermark.
    rules: list[Box] = field(default_factory=list)
    pictured: bool = False  # Whatever it says is mostly in pictures.


def read(page: pdfium.PdfPage) -> Page:
    found = _words(page.get_textpage())
    turn = max(turns := Counter(turn for _, turn in found) or Counter([0]), key=lambda t: turns[t])
    words = [word for word, word_turn in found if word_turn == turn]
    for word in words:
        word.left, word.top, word.right, word.bottom = _upright(
            (word.left, word.top, word.right, word.bottom), turn
        )
    for box, target in _links(page):
        box = _upright(box, turn)
        for word in words:
            if word.is_in(box):
                word.link = target
    sideways = " ".join(word.text for word, word_turn in found if word_turn != turn)
    result = Page(_upright(page.get_bbox(), turn), words, sideways)
    drawn = drawings.read(page)
    result.rules = [_upright(rule, turn) for rule in drawn.rules]
    words += _bullets([_upright(dot, turn) for dot in drawn.dots], words)
    text = "".join(word.text for word, _ in found)
    if len(_UNREADABLE.findall(text)) > 0.3 * len(text):  # A font that does not say which letters it draws.
        return Page(result.box, [], "", pictured=True)
    result.pictured = (len(found) < 150 and drawn.pictures > 0.25) or (not found and drawn.much)
    return result


def _bullets(dots: list[Box], words: list[Word]) -> list[Word]:
    """A browser draws its bullets as shapes."""
    bullets = []
    for left, top, right, bottom in dots:
        near = [
            w
            for w in words
            if w.top < (top + bottom) / 2 < w.bottom and left - 8 < w.right and w.left < right + 15
        ]
        if near and (word := min(near, key=lambda word: word.left)).left > right:
            bullets.append(Word("•", left, word.top, right, word.bottom, word.size, word.order))
    return list({bullet.order: bullet for bullet in bullets}.values())


def _upright(box: Box, turn: int) -> Box:
    x0, y0, x1, y1 = box
    x0, y0, x1, y1 = ((x0, -y0, x1, -y1), (-y0, -x0, -y1, -x1), (-x0, y0, -x1, y1), (y0, x0, y1, x1))[
        turn % 4
    ]
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _words(text_page: pdfium.PdfTextPage) -> list[tuple[Word, int]]:
    """Each word in the page's own coordinates, with the quarter turns at which it is written."""
    handle, box, matrix = text_page.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    found: list[tuple[Word, int]] = []
    word: Word | None = None
    last = (0.0, 0.0, 0.0, 0.0)
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = _STAND_INS.get(code) or _LIGATURES.get(code) or chr(code if code < 0x110000 else 0xFFFD)
        if letter.isspace():
            word = None
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        here = left, low, right, high = box.left, box.bottom, box.right, box.top
        joined = False
        if word:
            apart = max(left - last[2], last[0] - right, low - last[3], last[1] - high) > 0.3 * word.size
            raised = (
                abs(low - last[1]) > 0.2 * word.size
                and abs(high - low - last[3] + last[1]) > 0.15 * word.size
            )
            if apart or (raised and found[-1][1] == 0 and letter.isascii()):
                word, joined = None, not apart
        last = here
        if word:
            word.text += letter
            word.left, word.right = min(word.left, left), max(word.right, right)
            word.top, word.bottom = min(word.top, low), max(word.bottom, high)
            continue
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
        size = (
            abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d) or high - low or 1
        )
        quarters = -math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        word = Word(letter, *here, size, index, bold=bool(_BOLD.search(font.value)), joined=joined)
        found.append((word, round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else 4))
    for word, _ in found:  # Letters beyond U+FFFF arrive in halves.
        word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return found


def _links(page: pdfium.PdfPage) -> list[tuple[Box, str]]:
    found = []
    position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        target = ctypes.create_string_buffer(2048)
        raw.FPDFAction_GetURIPath(page.pdf, raw.FPDFLink_GetAction(link), target, len(target))
        if target.value and raw.FPDFLink_GetAnnotRect(link, box):
            found.append(((box.left, box.bottom, box.right, box.top), target.value.decode(errors="replace")))
    return found
