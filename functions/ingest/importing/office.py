"""Office files are zip archives, checked here before a parser unpacks them."""

import io
from zipfile import ZipFile

from shared.core.errors import Invalid

MAX_UNPACKED_BYTES = 200_000_000
MAX_XML_BYTES = 50_000_000
MAX_PARTS = 5_000


def open_archive(data: bytes) -> ZipFile:
    # zipfile never unpacks more than the size that an entry declares, so the declarations can be trusted.
    archive = ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    for size, most, what in (
        (sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "files"),
        (sum(part.file_size for part in parts if "/media/" not in part.filename), MAX_XML_BYTES, "text"),
    ):
        if size > most:
            raise Invalid(f"The file unpacks to more than {most // 1_000_000} MB of {what}. Split it.")
    if len(parts) > MAX_PARTS:
        raise Invalid(f"The file has more than {MAX_PARTS:,} parts. Split it.")
    return archive
