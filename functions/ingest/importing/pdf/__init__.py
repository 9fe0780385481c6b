"""PDF. PDFium says where each word is; the structure is worked out from that."""

import threading

import pypdfium2 as pdfium

from functions.ingest.importing import values
from functions.ingest.importing.pdf import layout, margins, pages, prose, ruled
from functions.ingest.importing.reading import Reading, check_length
from shared.core.errors import Invalid

MAX_PAGES = 1_000

PDFIUM = threading.Lock()  # It crashes when two threads use it, even on different files.


def read(data: bytes, reading: Reading) -> None:
    with PDFIUM:
        found = _pages(data)
    # A scanner's app stamps a few words on each picture.
    if any(page.pictured for page in found) and all(
        len(page.words) < (12 if page.pictured else 1) for page in found
    ):
        raise Invalid(
            "The PDF is scanned: it has pictures of text, but no text. "
            "Import the original document, or run OCR on this one first."
        )
    footers = margins.remove_running_lines(found)
    text = prose.markdown([layout.arrange(ruled.gather_tables(page)) for page in found])
    reading.add_printed("\n\n".join([text, *footers, *dict.fromkeys(page.sideways for page in found)]))
    if unread := [number for number, page in enumerate(found, 1) if page.pictured]:
        reading.warnings.append(
            f"These pages are mostly pictures, which were not read: {values.some(unread, MAX_PAGES)}. "
            "If they hold text, run OCR on the file or type it into an article."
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
