"""Several files into the store, with a result for each."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from uuid import UUID

from pydantic import Field

from functions.ingest.importing import values
from functions.ingest.importing.files import File, found_at
from functions.ingest.importing.identity import Owners
from functions.ingest.importing.reading import Reading
from functions.ingest.importing.text import clean
from functions.ingest.merge import Imported, Key, Results, importing
from shared.core.errors import Invalid
from shared.core.models import Model
from shared.knowledge import phrasings, store
from shared.knowledge.vectors import backfill
from shared.services import Services
from shared.text.detect import language_of


class FileResult(Model):
    name: str
    status: Literal["imported", "refused"] = "imported"
    articles: list[Imported] = Field(default=[])
    warnings: list[str] = Field(default=[])
    error: str | None = Field(default=None, description="Why the file was refused, and what to do about it.")


@dataclass
class BatchResult:
    files: list[FileResult]
    pruned: list[Key] = field(default_factory=list)
    not_pruned: list[Key] = field(default_factory=list)  # They were edited, so an admin is asked.
    passed_over: list[str] = field(default_factory=list)  # The names of files that hold no knowledge.


async def import_folder(services: Services, folder: Path) -> list[FileResult]:
    outcome = await import_files(services, found_at([folder]))
    await backfill(services, store.EMBEDDING_SECONDS)
    return outcome.files


async def import_files(
    services: Services,
    files: Sequence[File],
    *,
    author: UUID | None = None,
    replace: bool = False,
    dry_run: bool = False,
    prune: Sequence[Path] = (),
    progress: Callable[[str, int], None] = lambda step, done: None,
) -> BatchResult:
    """Store what can be read, and leave embedding to the caller, who can then fill the model's batches.

    Under the full paths in `prune`, articles whose file or row has gone are deleted.
    """
    outcome = BatchResult([FileResult(name=file.name) for file in files])
    read = []
    for done, (file, result) in enumerate(zip(files, outcome.files, strict=True), 1):
        try:
            read.append((file, result, await asyncio.to_thread(_read, services, file)))
        except Invalid as problem:
            result.status, result.error = "refused", clean(str(problem))
        progress("Reading", done)

    # Files that choose their ids go first, so that no id made from a name takes one of theirs.
    read.sort(key=lambda entry: bool(entry[2].derived_ids))
    async with importing(services, author=author, replace=replace, dry_run=dry_run) as run:
        origins = {file.origin for file in files}
        owners = await Owners.load(run.connection, origins)
        for done, (file, result, reading) in enumerate(read, len(files) - len(read) + 1):
            try:
                saved = await run.save(file.origin, await owners.place(reading, file.origin))
                result.articles = saved.articles
                result.warnings = [clean(warning) for warning in reading.warnings + warnings_of(saved)]
            except Invalid as problem:
                result.status, result.error = "refused", clean(str(problem))
            progress("Saving", done)

        imported = {file.origin: result for file, result, _ in read if result.status == "imported"}
        if prune:
            gone = sorted(set(owners.gone_from(prune)) - origins)
            lost = [key for origin in [*imported, *gone] for key in owners.left_behind(origin)]
            await phrasings.copy(run.connection, services.desk, await owners.successors(lost))
            outcome.not_pruned = await run.retire(lost)
            outcome.pruned = [key for key in lost if key not in outcome.not_pruned]
        else:
            for origin, result in imported.items():
                if left := values.some(f'"{id}" ({language})' for id, language in owners.left_behind(origin)):
                    result.warnings.append(
                        f"No longer in this file, but still in use: {left}. "
                        "Delete them, or import with --prune."
                    )
    return outcome


def warnings_of(saved: Results) -> list[str]:
    def titles(articles: Iterable[Imported]) -> str:
        return values.some(dict.fromkeys(values.shown(article.title) for article in articles))

    replaced = values.some(
        f"{values.shown(old['title'])} from {old['origin'] or 'the console or the API'}"
        for old in saved.replaced
    )
    waiting = titles(article for article in saved.articles if article.status == "conflict")
    deleted = titles(saved.still_deleted)
    notes = {
        "Replaced {}.": replaced,
        "Waiting for an admin to choose, since it would replace other work: {}.": waiting,
        "Changes made in the desk are kept: {}.": titles(saved.still_edited),
        "Deleted in the desk, so left out: {}. It can be restored from Deleted articles.": deleted,
    }
    return [note.format(names) for note, names in notes.items() if names]


def _read(services: Services, file: File) -> Reading:
    reading = file.read(file.name, file.load())
    for article in reading.articles:
        article.language = article.language or language_of(
            services.desk, f"{article.title}\n{article.content}"
        )
    regions = {article.region for article in reading.articles if article.region}
    if services.desk.regions and (unknown := regions - services.desk.regions.keys()):
        reading.warnings.append(f"Not a region in desk.toml: {values.some(sorted(unknown))}.")
    return reading
