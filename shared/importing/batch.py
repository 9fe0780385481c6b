"""Several files into the store, with a result for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from shared.errors import Invalid
from shared.importing import formats
from shared.importing.owners import Owners
from shared.knowledge import store
from shared.models import Model
from shared.services import Services


class ArticleResult(Model):
    id: str
    language: str
    title: str
    status: str


class FileResult(Model):
    name: str
    status: Literal["imported", "refused", "skipped"] = "imported"
    articles: list[ArticleResult] = []
    warnings: list[str] = []
    error: str | None = None


@dataclass(frozen=True)
class File:
    name: str  # As the admin knows it: an upload's name, or the path inside a folder.
    origin: str  # As the store records it: an upload's name, or the full path.
    load: Callable[[], bytes]


async def import_files(services: Services, files: Sequence[File]) -> list[FileResult]:
    owners = await Owners.load(services)
    results = []
    for file in files:
        result = FileResult(name=file.name)
        results.append(result)
        try:
            reading = formats.read(file.name, file.load())
        except Invalid as problem:
            result.status, result.error = "refused", str(problem)
            continue
        await store.save(services, reading.articles, origin=file.origin)
    return results


async def import_folder(services: Services, folder: Path) -> list[FileResult]:
    paths = sorted(folder.resolve().rglob("*.md"))
    return await import_files(services, [File(p.name, str(p), p.read_bytes) for p in paths])
