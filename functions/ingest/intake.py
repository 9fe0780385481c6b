"""Whatever an admin hands over: documents, the source of a site, and scans."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import UUID

from functions.ingest.generators import pages, triage
from functions.ingest.importing.batch import BatchResult, import_files
from functions.ingest.importing.files import File
from functions.ingest.scans import drafts
from shared.services import Services


async def take_in(
    services: Services,
    files: Sequence[File],
    *,
    base_url: str = "",
    author: UUID | None = None,
    replace: bool = False,
    dry_run: bool = False,
    prune: Sequence[Path] = (),
    progress: Callable[[str, int], None] = lambda step, done: None,
) -> BatchResult:
    """Scans come last and are saved one by one, so that a slow model holds up no other writer."""
    found = await asyncio.to_thread(triage.sort, files, base_url)
    outcome = await import_files(
        services,
        found.to_read,
        author=author,
        replace=replace,
        dry_run=dry_run,
        prune=prune,
        progress=progress,
    )
    results, outcome.files, outcome.passed_over = outcome.files, [], found.passed_over
    for done, (file, result) in enumerate(zip(found.to_read, results, strict=True)):
        if result.error == pages.EMPTY:
            outcome.passed_over.append(file.name)
        elif result.error:
            progress("Reading scans", done)
            outcome.files.append(await drafts.instead_of(result, services, file, author, dry_run=dry_run))
        else:
            outcome.files.append(result)
    return outcome
