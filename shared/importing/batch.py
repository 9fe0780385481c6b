"""Several files into the store, with a result for each."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from uuid import UUID

from pydantic import Field

from shared.errors import Invalid
from shared.importing import formats, values
from shared.importing.files import File, found_at
from shared.importing.owners import Key, Owners, key_of
from shared.importing.reading import Reading
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill
from shared.language.detect import language_of
from shared.models import Model
from shared.services import Services


class ArticleResult(store.Saved):
    title: str


class FileResult(Model):
    name: str
    status: Literal["imported", "refused"] = "imported"
    articles: list[ArticleResult] = Field(default=[])
    warnings: list[str] = Field(default=[])
    error: str | None = Field(default=None, description="Why the file was refused, and what to do about it.")


@dataclass
class Outcome:
    files: list[FileResult]
    pruned: list[Key] = field(default_factory=list)


async def import_folder(services: Services, folder: Path) -> list[FileResult]:
    outcome = await import_files(services, found_at([folder]))
    await backfill(services, store.EMBEDDING_SECONDS)
    return outcome.files


async def import_files(
    services: Services,
    files: Sequence[File],
    *,
    author: UUID | None = None,
    dry_run: bool = False,
    prune: Sequence[Path] = (),
    progress: Callable[[str, int], None] = lambda step, done: None,
) -> Outcome:
    """Store what can be read, and leave embedding to the caller, who can then fill the model's batches.

    Under the full paths in `prune`, articles whose file or row has gone are deleted.
    """
    owners = await Owners.load(services)
    outcome = Outcome([FileResult(name=file.name) for file in files])
    read = []
    for done, (file, result) in enumerate(zip(files, outcome.files, strict=True), 1):
        try:
            read.append((file, result, await asyncio.to_thread(_read, services, file)))
        except Invalid as problem:
            result.status, result.error = "refused", str(problem)
        progress("Reading", done)

    # Files that choose their ids go first, so that no id made from a name takes one of theirs.
    read.sort(key=lambda entry: bool(entry[2].chance_ids))
    for done, (file, result, reading) in enumerate(read, len(files) - len(read) + 1):
        try:
            articles = owners.place(reading, file.origin)
            result.articles = await _save(services, articles, reading, file, author, dry_run=dry_run)
            result.warnings = reading.warnings
        except Invalid as problem:
            result.status, result.error = "refused", str(problem)
        progress("Saving", done)

    imported = {file.origin: result for file, result, _ in read if result.status == "imported"}
    if prune:
        gone = set(owners.gone_from(prune)) - {file.origin for file in files}
        outcome.pruned = [key for origin in [*imported, *sorted(gone)] for key in owners.left_behind(origin)]
        for id, language in [] if dry_run else outcome.pruned:
            await store.delete(services, id, language)
        return outcome
    for origin, result in imported.items():
        if left := values.some(f'"{id}" ({language})' for id, language in owners.left_behind(origin)):
            result.warnings.append(
                f"No longer in this file, but still in use: {left}. Delete them, or import with --prune."
            )
    return outcome


def _read(services: Services, file: File) -> Reading:
    reading = formats.read(file.name, file.load())
    for article in reading.articles:
        article.language = article.language or language_of(
            services.desk, f"{article.title}\n{article.content}"
        )
    regions = {article.region for article in reading.articles if article.region}
    if services.desk.regions and (unknown := regions - services.desk.regions.keys()):
        reading.warnings.append(f"Not a region in desk.toml: {values.some(sorted(unknown))}.")
    return reading


async def _save(
    services: Services,
    articles: list[Article],
    reading: Reading,
    file: File,
    author: UUID | None,
    *,
    dry_run: bool,
) -> list[ArticleResult]:
    sql = "SELECT * FROM helpdesk.articles WHERE id = ANY (%s)"
    rows = await services.db.all(sql, [[article.id for article in articles]])
    stored = {key_of(old): old for old in map(Article.model_validate, rows)}
    results, merged, retitled = [], [], []
    for article in articles:
        if old := stored.get(key_of(article)):
            # A PDF says nothing of dates or guests, so its new edition keeps what the console set.
            unsaid = Article.model_fields.keys() - reading.says - article.model_fields_set - {"sample"}
            article = article.model_copy(update={name: getattr(old, name) for name in unsaid})
            if article.valid_from and article.valid_until and article.valid_until < article.valid_from:
                raise Invalid(
                    f'"{article.id}" would end before it begins. Give both valid_from and valid_until.'
                )
            if article.id in reading.chance_ids and article.title != old.title:
                retitled.append(values.shown(old.title))
        merged.append(article)
        status = "unchanged" if article == old else "updated" if old else "created"
        results.append(ArticleResult.model_validate(vars(article) | {"status": status}))
    if retitled:
        reading.warnings.append(
            f"An earlier file of this name had another title. Replaced: {values.some(retitled)}."
        )
    if not dry_run:
        await store.save(services, merged, author=author, origin=file.origin, seconds=0)
    return results
