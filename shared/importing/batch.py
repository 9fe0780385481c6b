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
from shared.importing.text import clean
from shared.knowledge import phrasings, store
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
            result.status, result.error = "refused", clean(str(problem))
        progress("Reading", done)

    # Files that choose their ids go first, so that no id made from a name takes one of theirs.
    read.sort(key=lambda entry: bool(entry[2].chance_ids))
    for done, (file, result, reading) in enumerate(read, len(files) - len(read) + 1):
        try:
            articles = owners.place(reading, file.origin)
            result.articles = await _save(services, articles, reading, file, author, dry_run=dry_run)
            result.warnings = [clean(warning) for warning in reading.warnings]
        except Invalid as problem:
            result.status, result.error = "refused", clean(str(problem))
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
    sql = "select * from helpdesk.articles where id = any (%s)"
    stored = {
        (row["id"], row["language"]): row for row in await services.db.all(sql, [[a.id for a in articles]])
    }
    rephrased = await phrasings.would_change(services, articles)
    results, merged, replaced = [], [], []
    for article in articles:
        status = "created"
        if row := stored.get(key_of(article)):
            old = Article.model_validate(row)
            article = _with_unsaid_fields(article, old, reading)
            status = "unchanged" if article.model_dump() == old.model_dump() else "updated"
            # An upload with a new title may be another document that has the same name.
            retitled = article.title != old.title and article.id in reading.chance_ids
            if retitled or (status == "updated" and row["origin"] != file.origin):
                replaced.append(f"{values.shown(old.title)} from {row['origin'] or 'the console or the API'}")
            if key_of(article) in rephrased:
                status = "updated"
        merged.append(article)
        results.append(ArticleResult.model_validate(vars(article) | {"status": status}))
    if replaced:
        reading.warnings.append(f"Replaced {values.some(replaced)}.")
    if not dry_run:
        await store.save(services, merged, author=author, origin=file.origin, seconds=0)
    return results


def _with_unsaid_fields(article: Article, old: Article, reading: Reading) -> Article:
    """A PDF says nothing of dates or guests, so its new edition keeps what was set in the console."""
    unsaid = Article.model_fields.keys() - reading.says - article.model_fields_set - {"sample"}
    article = article.model_copy(update={name: getattr(old, name) for name in unsaid})
    if article.valid_from and article.valid_until and article.valid_until < article.valid_from:
        raise Invalid(f'"{article.id}" would end before it begins. Give both valid_from and valid_until.')
    return article
