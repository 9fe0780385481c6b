"""Sources and their pages, as Postgres holds them."""

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, fields
from datetime import date, datetime, timedelta
from typing import Annotated, Literal
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import Field, StringConstraints

from functions.ingest.sources.addresses import Kind
from shared.core.database import Connection, Row
from shared.core.models import FilledText, Model
from shared.services import Services

Schedule = Literal["hourly", "daily", "weekly", "manual"]
INTERVALS = {"hourly": timedelta(hours=1), "daily": timedelta(days=1), "weekly": timedelta(weeks=1)}
Patterns = Annotated[
    list[Annotated[FilledText, StringConstraints(max_length=300)]],
    Field(max_length=100, description="Addresses that hold one of these are left out. `*` is anything."),
]

State = Literal[
    "waiting",
    "read",
    "failed",  # The page keeps the text from its last successful fetch.
    "gone",
    "duplicate",
    "skipped",  # The site does not want it read, or it is no text.
    "excluded",
]

# Longer than any one step takes. A process that was killed holds its source up for this long.
CLAIM = timedelta(minutes=5)


class SyncResult(Model):
    finished_at: datetime | None = None
    error: str | None = Field(default=None, description="Why the source could not be read.")
    warnings: list[str] = []
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    conflict: int = 0
    retired: int = 0
    missing: int = Field(default=0, description="Articles that were kept, since so many vanished at once.")


class Progress(Model):
    start: str | None = None  # The first page, after its redirects. None until it has been read.
    robots: str = ""
    received: int = 0
    seconds: float = 0
    pauses: int = 0
    prune: bool = False
    result: SyncResult = SyncResult()


class SourceSettings(Model):
    id: int
    url: str
    kind: Kind
    public: bool
    exclude: list[str]
    schedule: Schedule


class SourceRecord(SourceSettings):
    trusted: bool
    paused_until: datetime | None
    progress: Progress | None
    claim: UUID | None


@dataclass
class SourcePage:
    source: int
    url: str
    sitemap: bool = False
    hops: int = 0
    state: State = "waiting"
    note: str | None = None
    tries: int = 0
    etag: str | None = None
    modified: str | None = None
    digest: str | None = None
    good_on: date | None = None
    links: list[str] = field(default_factory=list)
    same_as: str | None = None
    # The fields of each article that it gives. A web page or a document gives one, which has no id.
    texts: list[Row] | None = None

    def fail(self, note: str | None) -> None:
        """Record a failed fetch. The page keeps its texts, and is read afresh next time."""
        self.state, self.note, self.digest = "failed", note, None

    def empty(self, state: State, note: str | None = None, same_as: str | None = None) -> None:
        self.state, self.note, self.same_as = state, note, same_as
        self.etag = self.modified = self.digest = self.texts = None
        self.links = []


class Superseded(Exception):
    """The source was changed or removed, or another process has taken it over."""


_COLUMNS = [column.name for column in fields(SourcePage)]
_SAVE_PAGES = f"""
insert into helpdesk.source_pages select * from json_populate_recordset(null::helpdesk.source_pages, %s)
on conflict (source, url) do update set ({", ".join(_COLUMNS)}) = (excluded.{", excluded.".join(_COLUMNS)})
"""


@asynccontextmanager
async def step(services: Services, source: SourceRecord) -> AsyncIterator[Connection]:
    """A transaction that also saves the sync's progress."""
    async with services.db.transaction() as connection:
        await checkpoint(services, connection, source)
        yield connection


async def checkpoint(services: Services, connection: Connection, source: SourceRecord) -> None:
    saved = await connection.execute(
        """update helpdesk.sources set (progress, kind, claimed_until) = (%s, %s, %s)
        where (id, claim) = (%s, %s)""",
        [as_json(source.progress), source.kind, services.now() + CLAIM, source.id, source.claim],
    )
    if not saved.rowcount:
        raise Superseded


async def save_pages(connection: Connection, pages: Iterable[SourcePage]) -> None:
    await connection.execute(_SAVE_PAGES, [json.dumps([vars(page) for page in pages], default=str)])


async def pages(services: Services, source: SourceRecord, condition: str = "true") -> list[SourcePage]:
    sql = f"select * from helpdesk.source_pages where source = %s and {condition}"
    return [SourcePage(**row) for row in await services.db.all(sql, [source.id])]


def as_json(model: Model | None) -> Jsonb | None:
    return Jsonb(model.model_dump(mode="json")) if model else None
