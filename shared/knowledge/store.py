"""Saves, reads and deletes articles, with their earlier versions and the phrasings that lead to them."""

import asyncio
import json
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from shared.core.database import Connection, Row
from shared.core.errors import Invalid, NotFound
from shared.core.models import Model
from shared.knowledge import indexer, phrasings
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill
from shared.services import Services

EMBEDDING_SECONDS = 20  # What is not embedded by then is left to the scheduled backfill.
KEPT_VERSIONS = 50
_BATCH_CHARACTERS = 500_000

_FIELDS = [name for name, field in Article.model_fields.items() if not field.exclude]
CHANGEABLE = tuple(name for name in _FIELDS if name not in ("id", "language"))
_COLUMNS = ", ".join([*_FIELDS, "origin", "edited", "author", "updated_at"])
_THESE = "(a.id, a.language) in (select * from unnest(%(ids)s::text[], %(languages)s::text[]))"

_WRITE = f"""
insert into helpdesk.articles ({_COLUMNS})
select {_COLUMNS} from json_populate_recordset(null::helpdesk.articles, %s)
on conflict (id, language) do update set ({_COLUMNS}) = (excluded.{_COLUMNS.replace(", ", ", excluded.")})
"""

_TEXTS = """
select a.*, o.id is not null as outdated
from helpdesk.articles a left join helpdesk.outdated_texts o using (id, language)
"""

_KEEP_VERSIONS = f"""
with oldest as (
    delete from helpdesk.article_versions where version in (
        select version from (
            select version, row_number() over (partition by id, language order by version desc) as age
            from helpdesk.article_versions a where {_THESE}
        ) aged where age >= {KEPT_VERSIONS}
    )
)
insert into helpdesk.article_versions (id, language, article, author, updated_at)
select id, language, to_jsonb(a) - array['author', 'updated_at'] || %(notes)s::jsonb, author, updated_at
from ({_TEXTS}) a where {_THESE}
"""

_DELETED = """
select * from (
    select distinct on (id, language) * from helpdesk.article_versions v
    where id = any (%s)
        and not exists (select from helpdesk.articles a where (a.id, a.language) = (v.id, v.language))
    order by id, language, version desc
) last order by version
"""

_MARK_SOURCES = """
update helpdesk.articles a set (origin, edited) = (new.origin, new.edited)
from json_populate_recordset(null::helpdesk.articles, %s) new
where (a.id, a.language) = (new.id, new.language)
"""

_MARK_STANDINGS = """
with new as (
    select * from json_to_recordset(%s)
        as new (id text, language text, outdated boolean, stale_figures text[])
), flagged as (
    insert into helpdesk.outdated_texts select id, language from new where outdated on conflict do nothing
), cleared as (
    delete from helpdesk.outdated_texts
    where (id, language) in (select id, language from new where not outdated)
)
update helpdesk.articles a set stale_figures = new.stale_figures
from new where (a.id, a.language) = (new.id, new.language)
"""

Status = Literal["created", "updated", "unchanged"]


class Saved(Model):
    id: str
    language: str
    status: Status


class Stored(Article):
    language: str
    origin: str | None
    stale_figures: list[str] = Field(
        description="What it says that a newer translation no longer does. With any, it is not served."
    )
    updated_at: datetime


class Version(Model):
    """A text that was replaced or deleted. `updated_at` is when it was written."""

    version: int
    article: Article
    author: UUID | None
    updated_at: datetime


async def save(
    services: Services,
    articles: Sequence[Article],
    *,
    author: UUID | None = None,
    seconds: float = EMBEDDING_SECONDS,
) -> list[Saved]:
    """Store each article whole, then embed what changed for at most `seconds`.

    It replaces what is there. What comes from a file, a site or a program is merged by `ingest` instead.
    """
    async with writing(services) as connection:
        saved, passage_ids = await write(services, connection, as_rows(services, articles), author)
    await backfill(services, seconds, passage_ids=passage_ids)
    return saved


async def delete(services: Services, id: str, language: str | None = None) -> None:
    """Delete one language's text, or all of them. An admin can restore them."""
    async with writing(services) as connection:
        rows = [row for row in await texts(connection, [id]) if language in (None, row["language"])]
        if not rows:
            raise _no_such(id)
        await remove(services, connection, rows)


async def confirm_current(services: Services, id: str, language: str) -> None:
    """An admin says that a text is right, though another language changed."""
    async with writing(services) as connection:
        await _mark(connection, [{"id": id, "language": language, "outdated": False, "stale_figures": []}])


async def get(services: Services, id: str) -> list[Stored]:
    """Every language's text, in scope or not. For staff."""
    rows = await services.db.all("select * from helpdesk.articles where id = %s order by language", [id])
    if not rows:
        raise _no_such(id)
    return [Stored.model_validate(row) for row in rows]


async def versions(services: Services, id: str) -> list[Version]:
    """Earlier texts in every language, newest first."""
    sql = "select * from helpdesk.article_versions where id = %s order by version desc"
    return [Version.model_validate(row) for row in await services.db.all(sql, [id])]


async def link(
    services: Services, article_id: str, asked: Sequence[str], leads_to: Mapping[str, str] | None = None
) -> None:
    """Make these phrasings lead search to the article.

    `leads_to` gives the text of the passage to quote, by language. Other languages keep their choice.
    """
    asked = phrasings.tidy(asked)
    async with writing(services) as connection:
        languages = [row["language"] for row in await texts(connection, [article_id])]
        if not languages:
            raise _no_such(article_id)
        changes = {(article_id, language): phrasings.PhrasingChange(add=asked) for language in languages}
        for language, passage in (leads_to or {}).items():
            changes[article_id, language] = phrasings.PhrasingChange(
                asked, choose=dict.fromkeys(asked, passage)
            )
        passage_ids = await phrasings.apply(connection, services.desk, changes)
    await backfill(services, EMBEDDING_SECONDS, passage_ids=passage_ids)


@asynccontextmanager
async def writing(services: Services) -> AsyncIterator[Connection]:
    """A transaction that begins once every other writer has finished."""
    async with services.db.transaction() as connection:
        await connection.execute("select from helpdesk.knowledge for update")
        yield connection


async def texts(connection: Connection, ids: list[str]) -> list[Row]:
    return await (
        await connection.execute(f"{_TEXTS} where id = any (%s) order by language", [ids])
    ).fetchall()


async def deleted_texts(connection: Connection, ids: list[str]) -> list[Row]:
    """As they were when they were deleted, the earliest deletion first."""
    return [from_version(row) async for row in await connection.execute(_DELETED, [ids])]


def from_version(version: Row) -> Row:
    """A text as `texts` gave it then. `retired` says that its source removed it, and not a person."""
    kept: Row = version["article"]
    unknown: Row = {"origin": None, "edited": [], "outdated": False, "stale_figures": [], "retired": False}
    removed_at = datetime.fromisoformat(kept["removed_at"]) if "removed_at" in kept else version["updated_at"]
    when = {"updated_at": version["updated_at"], "removed_at": removed_at, "removal": version["removal"]}
    return unknown | kept | Article.model_validate(kept).model_dump() | when


def as_json(text: Row) -> Row:
    """The fields that can be changed, as JSON holds them."""
    dates = {name: text[name] and text[name].isoformat() for name in ("valid_from", "valid_until")}
    return {name: text[name] for name in CHANGEABLE} | dates


def edited_by_hand(text: Row, old: Row | None) -> list[str]:
    """The fields that are a person's work once they have saved `text` over `old`."""
    old = old or {name: field.default for name, field in Article.model_fields.items()} | {"edited": []}
    return [name for name in CHANGEABLE if name in old["edited"] or text[name] != old[name]]


async def write(
    services: Services,
    connection: Connection,
    rows: list[Row],
    author: UUID | None,
    together: Collection[tuple[str, str | None]] = (),
) -> tuple[list[Saved], list[int]]:
    """Store texts while `writing`. Returns what became of each, and the passages that need a vector.

    A row may also give its `origin`, `edited`, `phrasings`, `outdated` and `stale_figures`.
    `together` has the texts that came at the same time as these, so that none of them is the newer.
    """
    saved: dict[tuple[str, str], Saved] = {}
    passage_ids: list[int] = []
    for batch in _batches([{"phrasings": None} | row for row in rows]):
        stored = await texts(connection, _keys(batch)["ids"])
        statuses, written = await _write(services, connection, batch, stored, author)
        # Reading the figures of a long article takes seconds.
        await _mark(connection, await asyncio.to_thread(_new_standings, services, batch, stored, together))
        passage_ids += written + await _write_phrasings(services, connection, batch, stored, statuses)
        saved |= {(one.id, one.language): one for one in statuses}
    return [saved[row["id"], row["language"]] for row in rows], passage_ids


async def remove(
    services: Services, connection: Connection, rows: list[Row], *, retired: bool = False
) -> None:
    """Delete texts while `writing`. `retired` says that their source no longer gives them."""
    if not rows:
        return
    await _keep_versions(services, connection, rows, retired=retired)
    await connection.execute(f"delete from helpdesk.articles a where {_THESE}", _keys(rows))
    # A text is withheld only while there is a newer one to give instead.
    left = await texts(connection, _keys(rows)["ids"])
    served = {text["id"] for text in left if not text["stale_figures"]}
    freed = [text for text in left if text["id"] not in served]
    await _mark(connection, [_standing(text) | {"stale_figures": []} for text in freed])


async def _write(
    services: Services, connection: Connection, batch: list[Row], stored: list[Row], author: UUID | None
) -> tuple[list[Saved], list[int]]:
    existing = {(row["id"], row["language"]): row for row in stored}
    saved, changed, marked, passage_ids = [], [], [], []
    for article in batch:
        old = existing.get((article["id"], article["language"]), {})
        row = {"origin": old.get("origin"), "edited": old.get("edited", [])} | article
        status: Status = "unchanged"
        if not old or any(row[field] != old[field] for field in _FIELDS):
            status = "updated" if old else "created"
            changed.append(row | {"author": author, "updated_at": services.now()})
        elif (row["origin"], row["edited"]) != (old["origin"], old["edited"]):
            marked.append({name: row[name] for name in ("id", "language", "origin", "edited")})
        saved.append(Saved(id=article["id"], language=article["language"], status=status))
    if changed:
        await _keep_versions(services, connection, changed)
        await connection.execute(_WRITE, [json.dumps(changed, default=str, ensure_ascii=False)])
        passage_ids = await indexer.index(connection, services.desk, changed)
    if marked:
        await connection.execute(_MARK_SOURCES, [json.dumps(marked)])
    return saved, passage_ids


async def _keep_versions(
    services: Services, connection: Connection, rows: list[Row], *, retired: bool = False
) -> None:
    notes = json.dumps({"removed_at": services.now().isoformat(), "retired": retired})
    await connection.execute(_KEEP_VERSIONS, _keys(rows) | {"notes": notes})


def _new_standings(
    services: Services, batch: list[Row], stored: list[Row], together: Collection[tuple[str, str | None]]
) -> list[Row]:
    from shared.knowledge.translations import settle

    before: dict[str, dict[str, Row]] = defaultdict(dict)
    reworded: dict[str, dict[str, Row]] = defaultdict(dict)
    current = {"outdated": False, "stale_figures": []}
    for row in stored:
        before[row["id"]][row["language"]] = row
    for row in batch:
        old = before[row["id"]].get(row["language"], {})
        if (row["title"], row["content"]) != (old.get("title"), old.get("content")):
            reworded[row["id"]][row["language"]] = current | row
    marks = []
    for id, new in reworded.items():
        after = before[id] | new
        peers = [language for language in after if (id, language) in together]
        for language, standing in settle(services.desk, before[id], after, peers).items():
            names = {"id": id, "language": language}
            if names | vars(standing) != _standing(before[id].get(language, names | current)):
                marks.append(names | vars(standing))
    return marks


def _standing(text: Row) -> Row:
    return {name: text[name] for name in ("id", "language", "outdated", "stale_figures")}


async def _mark(connection: Connection, standings: list[Row]) -> None:
    if standings:
        await connection.execute(_MARK_STANDINGS, [json.dumps(standings)])


async def _write_phrasings(
    services: Services, connection: Connection, batch: list[Row], stored: list[Row], saved: list[Saved]
) -> list[int]:
    """Also marks a text as updated in `saved` when only its phrasings changed."""
    created = [(one.id, one.language) for one in saved if one.status == "created"]
    returned = await phrasings.bring_back(connection, services.desk, created, {row["id"] for row in stored})
    listed = {(row["id"], row["language"]): row["phrasings"] for row in batch if row["phrasings"] is not None}
    changed, added = await phrasings.follow_import(connection, services.desk, listed)
    for one in saved:
        if one.status == "unchanged" and (one.id, one.language) in changed:
            one.status = "updated"
    return returned + added


def as_rows(services: Services, articles: Sequence[Article]) -> list[Row]:
    """What `write` takes. A missing language is detected."""
    rows: dict[tuple[str, str], Row] = {}
    for article in articles:
        language = article.language
        if language is None:
            from shared.text.detect import language_of

            language = language_of(services.desk, f"{article.title}\n{article.content}")
        if (article.id, language) in rows:
            raise Invalid(f"Two articles have the id {article.id!r} and the language {language}. Rename one.")
        rows[article.id, language] = article.model_dump(include=set(_FIELDS)) | {
            "language": language,
            "phrasings": phrasings.listed_in(article),
        }
    return list(rows.values())


def _batches(articles: list[Row]) -> Iterator[list[Row]]:
    """An id's languages stay together."""
    by_id = defaultdict(list)
    for article in articles:
        by_id[article["id"]].append(article)
    batch: list[Row] = []
    size = 0
    for texts in by_id.values():
        batch += texts
        size += sum(len(text["content"]) + 1000 for text in texts)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _keys(articles: list[Row]) -> Row:
    return {"ids": [row["id"] for row in articles], "languages": [row["language"] for row in articles]}


def _no_such(id: str) -> NotFound:
    return NotFound(f"No article has the id {id!r}.")
