"""A scan into an article that is switched off, with its pictures.

The article belongs to the picture's bytes and not to its name. So another photo that is also called
IMG_0001.jpg never puts unchecked text into an article that is in use, and no picture is paid for twice.
"""

import asyncio
import re
from hashlib import sha256
from pathlib import PurePosixPath
from uuid import UUID

from functions.ingest.importing import values
from functions.ingest.importing.batch import FileResult
from functions.ingest.importing.files import File
from functions.ingest.importing.reading import Reading
from functions.ingest.importing.text import clean
from functions.ingest.merge import Imported, ImportedText, importing
from functions.ingest.scans import pictures, transcription
from shared.core.errors import Invalid
from shared.services import Services

_AT_ONCE = 4
_CHECK = "It is a draft. Check it against the picture, under Articles in the console, and publish it there."

_KNOWN = """
select a.id, a.language, a.title from helpdesk.scans s left join helpdesk.articles a on a.id = s.article_id
where digest = %s and page = 1
"""
_KEEP = "insert into helpdesk.scans values (%s, %s, %s, %s) on conflict do nothing"


async def instead_of(
    refusal: FileResult, services: Services, file: File, author: UUID | None, *, dry_run: bool
) -> FileResult:
    """The result for a file in which no text was found. One that is no scan stays refused as it was."""
    ending = PurePosixPath(file.name).suffix.lower()
    if ending not in (".pdf", *pictures.PICTURES):
        return refusal
    try:
        data = await asyncio.to_thread(file.load)
        pages = await asyncio.to_thread(pictures.of_pdf if ending == ".pdf" else pictures.of_photo, data)
    except Invalid as problem:
        error = f"{refusal.error} {problem}" if ending == ".pdf" else str(problem)
        return refusal.model_copy(update={"error": error})
    if not pages:
        return refusal
    digest = sha256(data).hexdigest()
    if known := await services.db.all(_KNOWN, [digest]):
        articles = [Imported(**row, status="unchanged") for row in known if row["id"]]
        deleted = "Deleted in the desk, so left out. It can be restored from Deleted articles."
        return FileResult(name=file.name, articles=articles, warnings=[] if articles else [deleted])
    if dry_run:
        return FileResult(name=file.name, warnings=["It is a scan, and would be read into a draft."])
    try:
        return await _add(services, file, digest, pages, author)
    except Invalid as problem:
        return refusal.model_copy(update={"error": str(problem)})


async def _add(
    services: Services, file: File, digest: str, pages: list[bytes], author: UUID | None
) -> FileResult:
    texts: list[str] = []
    for start in range(0, len(pages), _AT_ONCE):
        reads = [transcription.text_of(services, page) for page in pages[start : start + _AT_ONCE]]
        for text in await asyncio.gather(*reads, return_exceptions=True):
            if isinstance(text, BaseException):
                raise text
            texts.append(clean(text).strip())
    content = "\n\n".join(filter(None, texts))
    if not re.search(r"[^\W_]{3}", content):
        raise Invalid("No writing was found in it. Photograph the notice from straight ahead, in good light.")
    name = PurePosixPath(file.name).name
    reading = Reading(name)
    reading.add_document(content, active=False)
    [article] = reading.articles
    article.id = f"{values.slug(article.title)[:60].strip('-') or 'scan'}-{digest[:6]}"
    async with importing(services, author=author) as run:
        if await (await run.connection.execute(_KNOWN, [digest])).fetchall():  # Sent twice at once.
            return FileResult(name=file.name, warnings=[_CHECK])
        saved = await run.save(f"scan:{digest[:12]}/{name}", [ImportedText(article)])
        for number, jpeg in enumerate(pages, 1):
            await run.connection.execute(_KEEP, (digest, number, article.id, jpeg))
    blank = values.some([number for number, text in enumerate(texts, 1) if not text])
    warnings = [_CHECK, *[f"No writing was found on these pages: {blank}."] * bool(blank)]
    return FileResult(name=file.name, articles=saved.articles, warnings=warnings)
