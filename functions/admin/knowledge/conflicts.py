"""Imports that wait because they would undo somebody's work, and what an admin chooses to do with them."""

from datetime import datetime
from itertools import count
from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from shared.core.database import Connection, Row
from shared.core.errors import Invalid, NotFound, Problem
from shared.core.models import Model
from shared.knowledge import imports, store
from shared.knowledge.article import Article
from shared.knowledge.vectors import backfill
from shared.services import Services

_SHOWN = 20
_SHOWN_CHARACTERS = 500_000  # Keeps the reply within what the strictest host sends.

_WAITING = """
select c.*, i.said as last_said, count(*) over () as total
from helpdesk.import_conflicts c left join helpdesk.imports i using (id, language, origin)
where %(conflict)s::bigint is null or conflict = %(conflict)s order by conflict limit %(limit)s
"""

Reason = Literal["edited", "deleted", "other_document", "gone"]


class Conflict(Model):
    conflict: int
    id: str
    language: str
    origin: str | None = Field(description="The file or page, or null for JSON that was sent to the API.")
    reason: Reason = Field(
        description="The text was `edited` or `deleted` in the desk, the source may be an `other_document` "
        "with the same name, or an edited text is `gone` from its source."
    )
    found_at: datetime
    desk: Article | None = Field(description="The desk's text, or what it was when it was deleted.")
    updated_at: datetime | None = Field(description="That of the desk's text, or null if it is deleted.")
    source: Article | None = Field(description="What the text would become, or null if it would be deleted.")


class Conflicts(Model):
    total: int
    conflicts: list[Conflict]


class Resolution(Model):
    keep: Literal["desk", "source", "both"] = Field(description="`both` makes the source's a new article.")
    updated_at: AwareDatetime | None = Field(None, description="As it was listed. If stale, a 409.")


async def waiting(services: Services) -> Conflicts:
    """The oldest few, since each holds two whole texts."""
    async with services.db.connection() as connection:
        rows = await (await connection.execute(_WAITING, {"conflict": None, "limit": _SHOWN})).fetchall()
        listed: list[Conflict] = []
        characters = 0
        for row in rows:
            one = _described(row, await _stored(connection, row))
            characters += sum(len(text.content) for text in (one.desk, one.source) if text)
            if listed and characters > _SHOWN_CHARACTERS:
                break
            listed.append(one)
    return Conflicts(total=rows[0]["total"] if rows else 0, conflicts=listed)


async def resolve(services: Services, conflict: int, resolution: Resolution, author: UUID) -> None:
    async with store.writing(services) as connection:
        row = await (await connection.execute(_WAITING, {"conflict": conflict, "limit": 1})).fetchone()
        if row is None:
            raise NotFound("Somebody has already chosen, or the source has changed again.")
        stored = await _stored(connection, row)
        shown = _described(row, stored)
        if resolution.keep == "source" and resolution.updated_at != shown.updated_at:
            raise Problem(409, "changed_meanwhile", "Somebody has changed this article since you opened it.")
        await connection.execute("delete from helpdesk.import_conflicts where conflict = %s", [conflict])
        if row["said"] is None:
            await _resolve_gone(services, connection, stored, resolution)
            return

        record = {name: row[name] for name in ("id", "language", "origin", "said")}
        record |= {"apart": False, "imported_at": services.now()}
        texts = []
        if resolution.keep == "source":
            texts = [_offered(row, stored) | {"origin": row["origin"] or None, "phrasings": row["phrasings"]}]
        elif resolution.keep == "desk":
            record["apart"] = row["other_document"]
        elif shown.reason == "other_document":
            record["id"] = await _free_id(connection, row["id"])
            texts = [_offered(row | record, None) | {"origin": row["origin"], "phrasings": row["phrasings"]}]
            await _disown(connection, row)
        else:
            raise Invalid("These are two versions of one article. Keep one of them.")
        _, passage_ids = await store.write(services, connection, texts, author)
        await imports.remember(connection, [record])
    await backfill(services, store.EMBEDDING_SECONDS, passage_ids=passage_ids)


async def _resolve_gone(
    services: Services, connection: Connection, stored: Row | None, resolution: Resolution
) -> None:
    if stored is None or "removal" in stored:
        return
    if resolution.keep == "source":
        await store.remove(services, connection, [stored], retired=True)
    else:
        await _disown(connection, stored)


async def _disown(connection: Connection, text: Row) -> None:
    """Detach the text from this source, so that it is not deleted when the source drops it."""
    await connection.execute(
        """update helpdesk.articles set origin = null
        where (id, language, origin) = (%(id)s, %(language)s, %(origin)s)""",
        text,
    )


async def _stored(connection: Connection, row: Row) -> Row | None:
    texts = await store.texts(connection, [row["id"]]) + await store.deleted_texts(connection, [row["id"]])
    return next((text for text in texts if text["language"] == row["language"]), None)


def _offered(row: Row, stored: Row | None) -> Row:
    if stored is None:
        return Article(id=row["id"], language=row["language"], **row["said"]).model_dump() | {"edited": []}
    taken = imports.changes(row["said"], row["last_said"], stored)
    # If the desk set one date and the source the other, the end may come before the start.
    taken |= {
        name: row["said"].get(name) for name in ("valid_from", "valid_until") if _crossed(stored, taken)
    }
    return imports.merged(stored, row["said"], taken, afresh=row["other_document"])


def _crossed(stored: Row, taken: Row) -> bool:
    dates = store.as_json(stored) | taken
    return bool(dates["valid_from"] and dates["valid_until"] and dates["valid_until"] < dates["valid_from"])


def _described(row: Row, stored: Row | None) -> Conflict:
    updated_at = stored["updated_at"] if stored and "removal" not in stored else None
    reason: Reason = "edited" if updated_at else "deleted"
    if row["said"] is None:
        reason = "gone"
    elif row["other_document"]:
        reason = "other_document"
    return Conflict.model_validate(
        row
        | {"origin": row["origin"] or None, "reason": reason, "desk": stored, "updated_at": updated_at}
        | {"source": row["said"] and _offered(row, stored)}
    )


async def _free_id(connection: Connection, id: str) -> str:
    stem = id[:190]
    sql = """select id from helpdesk.articles where starts_with(id, %(stem)s)
        union select id from helpdesk.article_versions where starts_with(id, %(stem)s)"""
    used = {row["id"] async for row in await connection.execute(sql, {"stem": stem})}
    return next(new for number in count(2) if (new := f"{stem}-{number}") not in used)
