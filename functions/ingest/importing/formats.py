"""Choosing the reader for a file. A reader's parser is imported when the first such file arrives."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from functions.ingest.importing.reading import Reading
from shared.core import log
from shared.core.errors import Invalid

MAX_BYTES = 50_000_000

_ENDINGS = {
    "markdown": ".md .markdown .txt .text",
    "json_files": ".json .jsonl .ndjson",
    "web_pages": ".html .htm .xhtml",
    "pdf": ".pdf",
    "word": ".docx .docm",
    "slides": ".pptx .pptm",
    "sheets": ".csv .tsv .xlsx .xlsm .xls",
}
READERS = {ending: reader for reader, endings in _ENDINGS.items() for ending in endings.split()}
_ADVICE = {
    ".doc .rtf .odt .pages": "Save it as Word (.docx) and import that.",
    ".ods .numbers .xlsb": "Save it as Excel (.xlsx) and import that.",
    ".ppt .pps .ppsx .odp .key": "Save it as PowerPoint (.pptx) and import that.",
    ".mht .mhtml .webarchive": 'Save the page as "HTML only" and import that.',
    ".gdoc .gsheet": "It is only a shortcut. Download the document as Word or Excel and import that.",
    ".zip .rar .7z .gz .tar": "Unpack it and import the files inside.",
    ".jpg .jpeg .png .gif .webp .heic .tif .tiff": "It is a picture. Type its text out, or run OCR on it.",
}
_MAIN_PARTS = {b"word/document": "word", b"xl/workbook": "sheets", b"ppt/presentation": "slides"}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read(name: str, data: bytes) -> Reading:
    """The articles in one file. Raises `Invalid`, with advice, when it has none to give."""
    reading = Reading(name)
    reader = importlib.import_module(f"functions.ingest.importing.{reader_for(name, data)}")
    with refusing_damage():
        reader.read(data, reading)
    if not reading.articles:
        raise Invalid(" ".join(["No article was found. Each needs a title and content.", *reading.warnings]))
    return reading


def reader_for(name: str, data: bytes) -> str:
    """The file's own first bytes count for more than its name, which people change freely."""
    check_size(len(data))
    if not data:
        raise Invalid("The file is empty. If it is kept in the cloud, download it first.")
    ending = PurePosixPath(name).suffix.lower()
    if data.startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(_ZIP) and (ending in READERS or ending in ("", ".doc")):
        # The archive lists its own parts last, after those of any file that is embedded in it.
        part = max(_MAIN_PARTS, key=data.rfind)
        if part in data:
            return _MAIN_PARTS[part]
        raise Invalid("This is not a Word, Excel or PowerPoint file, or it was cut short. Save it again.")
    if data.startswith(_OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Invalid("The file is protected by a password. Save a copy without one.")
    if data.startswith(_OLD_OFFICE) and READERS.get(ending) == "word":
        ending = ".doc"
    # Reports that web applications offer "for Excel" or "for Word" are often web pages.
    if ending in (".xls", ".doc") and b"<html" in data[:1000].lower():
        return "web_pages"
    if ending not in READERS:
        advice = next((text for endings, text in _ADVICE.items() if ending in endings.split()), None)
        advice = advice or "Use Markdown, text, HTML, PDF, Word, Excel, PowerPoint, CSV, JSON or JSON Lines."
        raise Invalid(
            f"{f'A {ending[:20]} file' if ending else 'A file with no ending'} cannot be read. {advice}"
        )
    return READERS[ending]


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Invalid(
            f"The file is larger than {MAX_BYTES // 1_000_000} MB. Split it, or shrink its pictures."
        )


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Parsers raise whatever they trip over, and one bad file must not stop a batch."""
    try:
        yield
    except (Invalid, ImportError):
        raise
    except Exception as error:
        log.note(parser_error=type(error).__name__)
        raise Invalid(
            "The file is damaged, or is not what its name says. Open it, save a new copy and import that."
        ) from error
