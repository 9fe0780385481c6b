"""A page of a PDF as PDFium reads it, measured from the top left once its text is upright."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from functions.ingest.importing import formatting
from functions.ingest.importing.pdf import drawings, overlays
from functions.ingest.importing.pdf.drawings import Box

_MAX_TURNED_WORDS = 400  # More turned words than this are a map's labels, or a second page of text.
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|cmbx")
# PDFium marks a hyphen that ends a line, and Word draws its bullets from private corners of symbol fonts.
_STAND_INS = {2: "-", 0xFFFE: "-", 0xAD: "-", 0x7F: "•"} | dict.fromkeys((0xF0B7, 0xF0A7, 0xF0D8), "•")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_UNREADABLE = re.compile("[\x00-\x1f\ue000-\uf8ff\ufffd]")


@dataclass(slots=True, eq=False)
class PageWord:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    order: int  # Its position in the order in which the page draws its words.
    bold: bool = False
    font: str = ""
    struck: bool = False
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
    words: list[PageWord]
    sideways: str  # Text at an angle to the rest: a stamp or a watermark.
    rules: list[Box] = field(default_factory=list)
    pictured: bool = False  # Whatever it says is mostly in pictures.


def read(page: pdfium.PdfPage) -> Page:
    text_page = page.get_textpage()
    found = _join_spaced_letters(_words(text_page), text_page)
    turn = max(turns := Counter(turn for _, turn in found) or Counter([0]), key=lambda t: turns[t])
    words = [word for word, word_turn in found if word_turn == turn]
    for word, _ in found:
        word.left, word.top, word.right, word.bottom = _upright(
            (word.left, word.top, word.right, word.bottom), turn
        )
    for box, target in _links(page):
        box = _upright(box, turn)
        for word in words:
            if word.is_in(box):
                word.link = target
    drawn = drawings.read(page)
    rules = [_upright(rule, turn) for rule in drawn.rules]
    rules = _strike(words, rules + [_upright(line, turn) for line in overlays.strike_outs(page)])
    labels, stamps = _turned_labels([word for word, word_turn in found if word_turn != turn], words, rules)
    words += labels + [_filled_in(text, _upright(box, turn), words) for box, text in overlays.fields(page)]
    result = Page(_upright(page.get_bbox(), turn), words, " ".join(word.text for word in stamps), rules)
    words += _bullets([_upright(dot, turn) for dot in drawn.dots], words)
    text = "".join(word.text for word, _ in found)
    if len(_UNREADABLE.findall(text)) > 0.3 * len(text):  # A font that does not say which letters it draws.
        return Page(result.box, [], "", pictured=True)
    _leave_out_unmapped_fonts(words)
    result.pictured = (len(found) < 150 and drawn.pictures > 0.25) or (not found and drawn.much)
    return result


def _leave_out_unmapped_fonts(words: list[PageWord]) -> None:
    """Such a font yields the numbers of its shapes: wrong letters, with control codes among them."""
    by_font = defaultdict(list)
    for word in words:
        by_font[word.font].append(word)
    for written in by_font.values():
        text = "".join(word.text for word in written)
        if len(re.findall("[\x00-\x1f\ufffd]", text)) > max(2, 0.08 * len(text)):
            for word in written:
                word.text = formatting.UNREADABLE


def _strike(words: list[PageWord], rules: list[Box]) -> list[Box]:
    """Mark the words that a line runs through, and give back the other lines."""
    words = sorted(words, key=lambda word: word.middle)
    middles, others = [word.middle for word in words], []
    for rule in rules:
        left, top, right, bottom = rule
        crossed = [
            word
            for word in words[bisect(middles, top - 8) : bisect(middles, top + 8) if bottom - top < 1 else 0]
            if abs(word.middle - top) < 0.19 * (word.bottom - word.top)
            and min(right, word.right) - max(left, word.left) > 0.5 * (word.right - word.left)
        ]
        # A table's line that happens to cross a word goes on well beyond it.
        if crossed and right - left < sum(word.right - word.left + word.size for word in crossed) * 1.2:
            for word in crossed:
                word.struck = True
        else:
            others.append(rule)
    return others


def _turned_labels(
    turned: list[PageWord], words: list[PageWord], rules: list[Box]
) -> tuple[list[PageWord], list[PageWord]]:
    """A table's turned headings, each as one upright word at its foot, and the other turned text."""
    if len(turned) > _MAX_TURNED_WORDS:
        return [], turned
    phrases: list[PageWord] = []
    for word in turned:
        last = phrases[-1] if phrases else None
        if last and _distance(last, word) < 0.6 * word.size and not _ruled_apart(last, word, rules):
            last.text += f" {word.text}"
            last.left, last.right = min(last.left, word.left), max(last.right, word.right)
            last.top, last.bottom = min(last.top, word.top), max(last.bottom, word.bottom)
        else:
            phrases.append(word)
    labels: list[PageWord] = []
    stamps: list[PageWord] = []
    for phrase in phrases:
        sides = [x for x, top, _, bottom in rules if top < phrase.middle < bottom]
        in_cell = any(0 <= phrase.left + 2 - x < 90 for x in sides) and any(
            0 <= x - phrase.right + 2 < 90 for x in sides
        )
        in_row = sum(abs(other.bottom - phrase.bottom) < 2 for other in phrases) > 1
        heads_column = in_row and any(
            word.top > phrase.bottom - 2 and _distance(word, phrase) < 2 * word.size for word in words
        )
        (labels if in_cell or heads_column else stamps).append(phrase)
    for label in labels:
        label.top, label.right = label.bottom - label.size, min(label.right, label.left + 2 * label.size)
    return labels, stamps


def _distance(one: PageWord, other: PageWord) -> float:
    return max(one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom)


def _ruled_apart(one: PageWord, other: PageWord, rules: list[Box]) -> bool:
    first, second = sorted((word.left + word.right) / 2 for word in (one, other))
    return any(first < x < second and top < other.middle < bottom for x, top, _, bottom in rules)


def _filled_in(text: str, box: Box, words: list[PageWord]) -> PageWord:
    """A form field's value, as a word that is read with the text nearest to it."""
    left, top, right, bottom = box
    word = PageWord(text, left, top, right, bottom, 10, 0)
    if near := min(words, key=lambda other: _distance(word, other), default=None):
        word.size, word.order = near.size, near.order
    word.right = min(right, left + len(text) * word.size)
    return word


def _bullets(dots: list[Box], words: list[PageWord]) -> list[PageWord]:
    """A browser draws its bullets as shapes."""
    bullets = []
    for left, top, right, bottom in dots:
        near = [
            w
            for w in words
            if w.top < (top + bottom) / 2 < w.bottom and left - 8 < w.right and w.left < right + 15
        ]
        if near and (word := min(near, key=lambda word: word.left)).left > right:
            bullets.append(PageWord("•", left, word.top, right, word.bottom, word.size, word.order))
    return list({bullet.order: bullet for bullet in bullets}.values())


def _upright(box: Box, turn: int) -> Box:
    x0, y0, x1, y1 = box
    x0, y0, x1, y1 = ((x0, -y0, x1, -y1), (-y0, -x0, -y1, -x1), (-x0, y0, -x1, y1), (y0, x0, y1, x1))[
        turn % 4
    ]
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _words(text_page: pdfium.PdfTextPage) -> list[tuple[PageWord, int]]:
    """Each word in the page's own coordinates, with the quarter turns at which it is written."""
    handle, box, matrix = text_page.raw, raw.FS_RECTF(), raw.FS_MATRIX()
    font = ctypes.create_string_buffer(128)
    found: list[tuple[PageWord, int]] = []
    word: PageWord | None = None
    last, space = (0.0, 0.0, 0.0, 0.0), 0.3
    drawn: dict[tuple[str, int], list[Box]] = defaultdict(list)
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = _STAND_INS.get(code) or _LIGATURES.get(code) or chr(code if code < 0x110000 else 0xFFFD)
        if letter.isspace():
            word = None
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        here = left, low, right, high = box.left, box.bottom, box.right, box.top
        if here != last and _drawn_before(letter, here, drawn):  # A ligature's letters share one place.
            space = 0.2  # The copy narrows the gap after it, so PDFium may miss a space there.
            continue
        joined = False
        if word:
            apart = max(left - last[2], last[0] - right, low - last[3], last[1] - high) > space * word.size
            raised = (
                abs(low - last[1]) > 0.2 * word.size
                and abs(high - low - last[3] + last[1]) > 0.15 * word.size
            )
            # A box of another height is in another font, which may be one of symbols.
            if not apart and abs(high - low - last[3] + last[1]) > 0.01:
                raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
                name = font.value.decode("latin-1")
                if name != word.font and any(map(_changes_letters, (name, word.font))):
                    apart = True
            if apart or (raised and found[-1][1] == 0 and letter.isascii()):
                word, joined = None, not apart
        last, space = here, 0.3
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
        word = PageWord(letter, *here, size, index, bold=bool(_BOLD.search(font.value)), joined=joined)
        word.font = font.value.decode("latin-1")
        found.append((word, round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else 4))
    for word, _ in found:  # Letters beyond U+FFFF arrive in halves.
        word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if _changes_letters(word.font):
            word.text = formatting.in_font(word.text, word.font)
    return found


def _join_spaced_letters(
    found: list[tuple[PageWord, int]], text_page: pdfium.PdfTextPage
) -> list[tuple[PageWord, int]]:
    """Where a word's letters are set wide apart, PDFium puts spaces of its own between them."""
    runs: list[list[tuple[PageWord, int]]] = []
    for word, turn in found:
        last = runs[-1][-1][0] if runs else None
        if (
            last
            and (_is_tight(last, word) or (len(letters := last.text + word.text) == 2 and letters.isalpha()))
            and abs(word.top - last.top) < 0.05 * word.size
            and 0 < word.left - last.right < 0.45 * word.size
            and raw.FPDFText_IsGenerated(text_page, word.order - 1) == 1
        ):
            runs[-1].append((word, turn))
        else:
            runs.append([(word, turn)])
    for run in runs:
        text = "".join(word.text for word, _ in run)
        tight = all(_is_tight(one, other) for (one, _), (other, _) in pairwise(run))
        # Neither "is on a" nor "a b c d" is a word.
        if len(text) < 1.5 * len(run) and (tight or (len(run) > 3 and text != "".join(sorted(text)))):
            run[0][0].text, run[0][0].right = text, run[-1][0].right
            del run[1:]
    return [entry for run in runs for entry in run]


def _is_tight(one: PageWord, other: PageWord) -> bool:
    """A letter or two on each side of a gap that is narrower than any space."""
    short = max(len(one.text), len(other.text)) < 3
    return short and one.font == other.font and other.left - one.right < 0.2 * other.size


def _changes_letters(font: str) -> bool:
    return formatting.changes_letters(font) and "symbol" not in font.lower()  # PDFium maps that one itself.


def _drawn_before(letter: str, box: Box, drawn: dict[tuple[str, int], list[Box]]) -> bool:
    """Some programs make bold type, or a shadow, by drawing the text again almost in the same place."""
    left, low, right, high = box
    across, up = 0.6 * (right - left), 0.15 * (high - low)
    for band in {int(low - up) // 8, int(low + up) // 8}:
        for other in drawn[letter, band]:
            if abs(other[0] - left) < across and abs(other[1] - low) < up:
                return True
    drawn[letter, int(low) // 8].append(box)
    return False


def _links(page: pdfium.PdfPage) -> list[tuple[Box, str]]:
    found = []
    position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        target = ctypes.create_string_buffer(2048)
        raw.FPDFAction_GetURIPath(page.pdf, raw.FPDFLink_GetAction(link), target, len(target))
        if target.value and raw.FPDFLink_GetAnnotRect(link, box):
            found.append(((box.left, box.bottom, box.right, box.top), target.value.decode(errors="replace")))
    return found
