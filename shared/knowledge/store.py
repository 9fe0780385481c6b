"""Saves, reads and deletes articles, with their earlier versions and the phrasings that lead to them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Literal
from uuid import UUID

from shared.database import Connection, Row
from shared.errors import Invalid, NotFound
from shared.knowledge import indexing, phrasings
from shared.knowledge.article import Article, Scope
from shared.knowledge.vectors import backfill
from shared.models import Model
from shared.services import Services

EMBEDDING_SECONDS = 20  # What is not embedded by then is left to the scheduled backfill.
KEPT_VERSIONS = 50
_BATCH_CHARACTERS = 500_000

_FIELDS = [name for name, field in Article.model_fields.items() if not field.exclude]
_COLUMNS = ", ".join([*_FIELDS, "origin", "author", "updated_at"])
_THESE = "(a.id, a.language) in (select * from unnest(%(ids)s::text[], %(languages)s::text[]))"

_WRITE = f"""
insert into helpdesk.articles ({_COLUMNS})
select {_COLUMNS} from json_populate_recordset(null::helpdesk.articles, %s)
on conflict (id, language) do update set ({_COLUMNS}) = (excluded.{_COLUMNS.replace(", ", ", excluded.")})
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
select id, language, to_jsonb(a) - array['origin', 'author', 'updated_at'], author, updated_at
from helpdesk.articles a where {_THESE}
"""

Status = Literal["created", "updated", "unchanged"]


class Saved(Model):
    id: str
    language: str
    status: Status


class Stored(Article):
    language: str
    origin: str | None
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
    origin: str | None = None,
    seconds: float = EMBEDDING_SECONDS,
    check: Callable[[list[Row]], None] | None = None,
) -> list[Saved]:
    """Store each article whole, then embed what changed for at most `seconds`.

    With no `origin`, the old one stays. `check` sees the stored rows while other writers wait, and may raise.
    """
    saved: list[Saved] = []
    passage_ids: list[int] = []
    rows = _with_languages(services, articles)
    for batch in _batches(rows):
        async with services.db.transaction() as connection:
            stored = await _lock(connection, _keys(batch)["ids"])
            if check:
                check(stored)
            statuses, written = await _write(services, connection, batch, stored, author, origin)
            passage_ids += written + await _write_phrasings(services, connection, batch, stored, statuses)
        saved += statuses
    await backfill(services, seconds, passage_ids=passage_ids)
    by_key = {(one.id, one.language): one for one in saved}
    return [by_key[row["id"], row["language"]] for row in rows]


async def delete(services: Services, id: str, language: str | None = None) -> None:
    """Delete one language's text, or all of them. `restore` can bring a text back."""
    async with services.db.transaction() as connection:
        rows = [row for row in await _lock(connection, [id]) if language in (None, row["language"])]
        if not rows:
            raise _no_such(id)
        await connection.execute(_KEEP_VERSIONS, _keys(rows))
        await connection.execute(f"delete from helpdesk.articles a where {_THESE}", _keys(rows))


async def get(services: Services, id: str) -> list[Stored]:
    """Every language's text, in scope or not. For staff."""
    rows = await services.db.all("select * from helpdesk.articles where id = %s order by language", [id])
    if not rows:
        raise _no_such(id)
    return [Stored.model_validate(row) for row in rows]


async def read(services: Services, id: str, language: str, scope: Scope) -> Article:
    """The text that a member may read: in their language, or else in another."""
    row = await services.db.one(
        """select * from helpdesk.articles a where id = %s and helpdesk.in_scope(a, %s, %s)
        order by language <> %s, array_position(%s, language), language limit 1""",
        [id, scope.audience, scope.today, language, services.desk.languages],
    )
    if row is None:
        raise NotFound
    return Article.model_validate(row)


async def versions(services: Services, id: str) -> list[Version]:
    """Earlier texts in every language, newest first."""
    sql = "select * from helpdesk.article_versions where id = %s order by version desc"
    return [Version.model_validate(row) for row in await services.db.all(sql, [id])]


async def restore(services: Services, id: str, version: int, *, author: UUID | None = None) -> Saved:
    sql = "select article from helpdesk.article_versions where id = %s and version = %s"
    article = await services.db.value(sql, [id, version])
    if article is None:
        raise NotFound(f"Article {id!r} has no version {version}.")
    return (await save(services, [Article.model_validate(article)], author=author))[0]


async def link(
    services: Services, article_id: str, texts: Sequence[str], leads_to: Mapping[str, str] | None = None
) -> None:
    """Make these phrasings lead search to the article.

    `leads_to` gives the text of the passage to quote, by language. Other languages keep their choice.
    """
    texts = phrasings.tidy(texts)
    async with services.db.transaction() as connection:
        languages = [row["language"] for row in await _lock(connection, [article_id])]
        if not languages:
            raise _no_such(article_id)
        changes = {(article_id, language): phrasings.Change(add=texts) for language in languages}
        for language, passage in (leads_to or {}).items():
            changes[article_id, language] = phrasings.Change(texts, choose=dict.fromkeys(texts, passage))
        passage_ids = await phrasings.apply(connection, services.desk, changes)
    await backfill(services, EMBEDDING_SECONDS, passage_ids=passage_ids)


async def _write(
    services: Services,
    connection: Connection,
    batch: list[Row],
    stored: list[Row],
    author: UUID | None,
    origin: str | None,
) -> tuple[list[Saved], list[int]]:
    existing = {(row["id"], row["language"]): row for row in stored}
    saved, changed, passage_ids = [], [], []
    for article in batch:
        old = existing.get((article["id"], article["language"]), {})
        status: Status = "unchanged"
        if not old or any(article[field] != old[field] for field in _FIELDS):
            status = "updated" if old else "created"
            changed.append(
                article | {"origin": old.get("origin"), "author": author, "updated_at": services.now()}
            )
        saved.append(Saved(id=article["id"], language=article["language"], status=status))
    if changed:
        await connection.execute(_KEEP_VERSIONS, _keys(changed))
        rows = [row | {"origin": origin or row["origin"]} for row in changed]
        await connection.execute(_WRITE, [json.dumps(rows, default=str, ensure_ascii=False)])
        passage_ids = await indexing.index(connection, services.desk, changed)
    if origin and len(changed) < len(batch):
        await connection.execute(
            f"update helpdesk.articles a set origin = %(origin)s where {_THESE}"
            " and origin is distinct from %(origin)s",
            _keys(batch) | {"origin": origin},
        )
    return saved, passage_ids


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


async def _lock(connection: Connection, ids: list[str]) -> list[Row]:
    """Wait for any other writer, then read these articles."""
    await connection.execute("select from helpdesk.knowledge for update")
    return await (
        await connection.execute("select * from helpdesk.articles where id = any (%s)", [ids])
    ).fetchall()


def _with_languages(services: Services, articles: Sequence[Article]) -> list[Row]:
    rows: dict[tuple[str, str], Row] = {}
    for article in articles:
        language = article.language
        if language is None:
            from shared.language.detect import language_of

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
