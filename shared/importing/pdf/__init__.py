"""PDF. PDFium says where each word is; the structure is worked out from that."""

import re
import threading
from collections import Counter
from statistics import median

import pypdfium2 as pdfium

from shared.errors import Invalid
from shared.importing import values
from shared.importing.pdf import layout, pages, prose, ruled
from shared.importing.pdf.lines import Line, lines_of, text_of
from shared.importing.reading import Reading, check_length

MAX_PAGES = 1_000

_PDFIUM = threading.Lock()  # It crashes when two threads use it, even on different files.
_PAGE_NUMBER = re.compile(r"(?i)\bpage \d+(?: (?:of|/) \d+)?|^\W*\d{1,5}(?: ?(?:of|/) ?\d+)?\b\W*|\W\d{1,5}$")


def read(data: bytes, reading: Reading) -> None:
    with _PDFIUM:
        found = _pages(data)
    unread = [number for number, page in enumerate(found, 1) if page.unread]
    if unread and all(page.unread or not page.words for page in found):
        raise Invalid(
            "The PDF is scanned: it has pictures of text, but no text. "
            "Import the original document, or run OCR on this one first."
        )
    _remove_running_lines(found)
    text = prose.markdown([layout.arrange(ruled.gather_tables(page)) for page in found])
    reading.add_document("\n\n".join([text, *dict.fromkeys(page.sideways for page in found)]))
    if unread:
        reading.warnings.append(
            f"These pages are pictures, so were not read: {values.some(unread, MAX_PAGES)}. "
            "Run OCR on the file, or type their text into an article."
        )


def _pages(data: bytes) -> list[pages.Page]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Invalid(
                "The PDF is protected by a password. Open it, print it to PDF and import that."
            ) from None
        raise
    with document:
        if len(document) > MAX_PAGES:
            raise Invalid(f"The PDF has {len(document):,} pages, and the limit is {MAX_PAGES:,}. Split it.")
        found, length = [], 0
        for page in document:
            length += page.get_textpage().count_chars()
            check_length(length)
            page.close()
        for page in document:
            found.append(pages.read(page))
            page.close()
        return found


def _remove_running_lines(found: list[pages.Page]) -> None:
    """Page numbers go, and a header or footer that most pages repeat is kept once."""
    margins = [
        [(_PAGE_NUMBER.sub("", text_of(line)).strip(), line) for line in _margins(page)] for page in found
    ]
    repeats = Counter(text for lines in margins for text in {text for text, _ in lines})
    seen = {""}
    for page, lines in zip(found, margins, strict=True):
        for text, line in lines:
            if text in seen and repeats[text] >= max(2, len(found) / 3):
                page.words = [word for word in page.words if word not in line]
            seen.add(text)


def _margins(page: pages.Page) -> list[Line]:
    """Lines at the page's head and foot that stand apart from its text and are no larger."""
    lines = lines_of(page.words)
    if len(lines) < 2:
        return []
    size, edge = median(word.size for word in page.words), 0.1 * (page.box[3] - page.box[1])
    margins: list[Line] = []
    for side, ordered in ((page.box[1], lines), (page.box[3], lines[::-1])):
        outer = [line for line in ordered[:-1][:3] if abs(line[0].middle - side) < edge]
        while outer and abs(outer[-1][0].middle - ordered[len(outer)][0].middle) < 2 * size:
            outer.pop()
        margins += [line for line in outer if median(word.size for word in line) < 1.25 * size]
    return margins
