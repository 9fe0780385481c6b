"""Saves imported texts without undoing edits made since the last import (a three-way merge).

A source is a file, a web page or a program, named by its origin. Its last import of each text is kept,
so each field has three values to compare. A field that only the source changed is stored. One that only the
desk changed stays. Where both changed, the text waits as a conflict, and members keep the
desk's version.

    async with importing(services) as run:
        results = await run.save(origin, [ImportedText(article, says={"title", "content", "url"})])
        await run.retire([(id, language)])
"""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

import psycopg
from pydantic import Field

from shared.core.database import Connection, Row
from shared.core.models import Model
from shared.knowledge import phrasings, store
from shared.knowledge.article import Article
from shared.knowledge.imports import as_json, changes, merged, remember
from shared.services import Services

API = ""
"""The origin of articles that are sent as JSON."""


Key = tuple[str, str | None]
"""An article's id and language."""


_RECORDS = "select * from helpdesk.imports where id = any (%s)"


# A conflict gets a new number when its source changes, so nobody accepts words that they did not see.
_DROP_CONFLICTS = """
delete from helpdesk.import_conflicts c using json_populate_recordset(null::helpdesk.import_conflicts, %s) new
where (c.id, c.language, c.origin) = (new.id, new.language, new.origin)
    and (new.found_at is null or c.said is distinct from new.said)
"""


_ADD_CONFLICTS = """
insert into helpdesk.import_conflicts (id, language, origin, said, phrasings, other_document, found_at)
select id, language, origin, said, phrasings, other_document, found_at
from json_populate_recordset(null::helpdesk.import_conflicts, %s) where found_at is not null
on conflict (id, language, origin) do update set phrasings = excluded.phrasings
"""


_SEEN_BEFORE = """
select distinct v.id, v.language
from json_populate_recordset(null::helpdesk.articles, %s) new
join helpdesk.article_versions v using (id, language)
where (v.article ->> 'title', v.article ->> 'content') = (new.title, new.content)
"""


@dataclass
class ImportedText:
    """One text as a source gives it."""

    article: Article
    # The fields that the source has a place for. The others stay as they are stored.
    says: Collection[str] = store.CHANGEABLE
    follows: str | None = None  # The origin that this source had before it moved.
    apart: bool = False  # It only repeats what another source gave.
    other_document: bool = False  # It may be another document that has the same name.


class Imported(Model):
    id: str
    language: str
    title: str
    status: Literal["created", "updated", "unchanged", "conflict"] = Field(
        description="With `conflict`, the text waits for an admin to choose, and the desk's stays in use."
    )


@dataclass
class Results:
    articles: list[Imported]
    still_deleted: list[Imported] = field(default_factory=list)
    still_edited: list[Imported] = field(default_factory=list)
    # Stored texts that gave way to a new title, or to a source that was not theirs.
    replaced: list[Row] = field(default_factory=list)


@dataclass
class _Decision:
    store: Row | None = None
    conflict: bool = False
    apart: bool = False


def key_of(article: Article) -> Key:
    return article.id, article.language


@asynccontextmanager
async def importing(
    services: Services, *, author: UUID | None = None, replace: bool = False, dry_run: bool = False
) -> AsyncIterator["Import"]:
    """One transaction, during which other writers wait. Embedding is left to the caller.

    With `replace`, a person has chosen the source's side of every conflict.
    """
    async with store.writing(services) as connection:
        yield Import(services, connection, author, replace)
        if dry_run:
            raise psycopg.Rollback


@dataclass
class Import:
    services: Services
    connection: Connection
    author: UUID | None = None
    replace: bool = False
    _added: set[Key] = field(default_factory=set)

    async def save(self, origin: str, entries: Sequence[ImportedText]) -> Results:
        """Raises `Invalid` before anything is written."""
        rows = await asyncio.to_thread(store.as_rows, self.services, [entry.article for entry in entries])
        ids = [row["id"] for row in rows]
        live = _by_key(await store.texts(self.connection, ids))
        deleted = _by_key(await store.deleted_texts(self.connection, ids))
        records = {
            (row["id"], row["language"], row["origin"]): row
            async for row in await self.connection.execute(_RECORDS, [ids])
        }
        earlier = await self._seen_before([row for row in rows if _key(row) in live])
        siblings = {row["id"]: row for row in [*deleted.values(), *live.values()]}

        results = Results([])
        writes, remembered, conflicts = [], [], []
        for entry, row in zip(entries, rows, strict=True):
            key = _key(row)
            names = {"id": row["id"], "language": row["language"], "origin": origin}
            said = {name: value for name, value in store.as_json(row).items() if name in entry.says}
            own = records.get((*key, origin))
            record = own or records.get((*key, entry.follows))
            stored = live.get(key) or deleted.get(key)
            if stored:
                decision = self._compare(entry, said, record, stored, is_earlier=key in earlier)
            else:
                decision = self._add(
                    row | {"stale_figures": entry.article.stale_figures}, siblings.get(row["id"])
                )

            result = Imported(**row, status="conflict" if decision.conflict else "unchanged")
            results.articles.append(result)
            if decision.conflict:
                other = entry.other_document or decision.apart
                waiting = {"said": said, "phrasings": row["phrasings"], "other_document": other}
                conflicts.append(names | waiting | {"found_at": self.services.now()})
                if record and not own:
                    remembered.append(record | names)
            else:
                conflicts.append(names)
                if not own or (own["said"], own["apart"]) != (said, decision.apart):
                    now = self.services.now()
                    remembered.append(names | {"said": said, "apart": decision.apart, "imported_at": now})
                if key not in live and not decision.store:
                    results.still_deleted.append(result)
                elif decision.store and changes(said, None, decision.store):
                    results.still_edited.append(result)
            if text := decision.store:
                accepted = {"origin": origin or text.get("origin"), "phrasings": row["phrasings"]}
                writes.append(text if decision.conflict else text | accepted)
                if (old := live.get(key)) and changes(store.as_json(text), None, old):
                    foreign = not record and (old["origin"] or API) != origin
                    results.replaced += [old] * (foreign or old["title"] != text["title"])

        saved, _ = await store.write(self.services, self.connection, writes, self.author, self._added)
        statuses = {(one.id, one.language): one.status for one in saved}
        for result in results.articles:
            if result.status != "conflict":
                result.status = statuses.get((result.id, result.language), "unchanged")
        self._added |= {key for key, status in statuses.items() if status == "created"}
        await remember(self.connection, remembered)
        await self._note(conflicts)
        return results

    async def retire(self, keys: Collection[Key]) -> list[Key]:
        """Delete texts that their source no longer gives. Returns those that wait as conflicts instead.

        A retired text comes back, with its settings, when its source gives it again.
        """
        stored = await store.texts(self.connection, [id for id, _ in keys])
        listed = set(keys)
        gone = [text for text in stored if _key(text) in listed]
        edited: list[Row] = []
        untouched: list[Row] = []
        for text in gone:
            (edited if {"title", "content"} & set(text["edited"]) and not self.replace else untouched).append(
                text
            )
        conflict = {"said": None, "other_document": False, "found_at": self.services.now()}
        await self._note([_names(text) | conflict for text in edited] + [_names(text) for text in untouched])
        await store.remove(self.services, self.connection, untouched, retired=True)
        return [_key(text) for text in edited]

    def _add(self, row: Row, sibling: Row | None) -> _Decision:
        """A new language does not bring back an article that was deleted or switched off by hand."""
        if sibling and not self.replace:
            if _deleted_by_hand(sibling):
                return _Decision(conflict=True)
            if "active" in sibling["edited"] and not sibling["active"]:
                return _Decision(row | {"active": False, "edited": ["active"]})
        return _Decision(row | {"edited": []})

    def _compare(
        self, entry: ImportedText, said: Row, record: Row | None, stored: Row, *, is_earlier: bool
    ) -> _Decision:
        last = record and record["said"]
        if entry.apart and (not (record and record["apart"]) or said == last):
            return _Decision(apart=True)
        if self.replace:
            return _Decision(merged(stored, said, said, afresh=entry.other_document or entry.apart))
        changed = changes(said, last, stored)
        if _deleted_by_hand(stored):
            return _Decision(conflict=not last or bool(changed), apart=entry.apart)
        if entry.apart or (entry.other_document and changed):
            return _Decision(conflict=bool(changed), apart=entry.apart)

        current = store.as_json(stored)
        if any(
            current[name] != last[name] if last and name in last else name in stored["edited"]
            for name in changed
        ) or (is_earlier and not last and changed.keys() & {"title", "content"}):
            # A withdrawal applies at once, even while the other fields wait as a conflict.
            closed = {name: False for name in ("active", "public") if changed.get(name) is False}
            is_live = "removal" not in stored
            return _Decision(merged(stored, closed, closed) if closed and is_live else None, conflict=True)
        return _Decision(merged(stored, said, changed))

    async def _seen_before(self, rows: list[Row]) -> set[Key]:
        """The texts that their article has had before, such as those of an old export."""
        texts = [{name: row[name] for name in ("id", "language", "title", "content")} for row in rows]
        return {_key(row) async for row in await self.connection.execute(_SEEN_BEFORE, [as_json(texts)])}

    async def _note(self, conflicts: list[Row]) -> None:
        """A row without `found_at` says that its source has no conflict."""
        listed = [as_json(conflicts)]
        await self.connection.execute(_DROP_CONFLICTS, listed)
        await self.connection.execute(_ADD_CONFLICTS, listed)


def _deleted_by_hand(text: Row) -> bool:
    return "removal" in text and not text["retired"]


def _names(text: Row) -> Row:
    return {"id": text["id"], "language": text["language"], "origin": text["origin"] or API}


def _key(row: Row) -> phrasings.Key:
    return row["id"], row["language"]


def _by_key(rows: list[Row]) -> dict[phrasings.Key, Row]:
    return {_key(row): row for row in rows}
