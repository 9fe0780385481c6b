"""Bringing a source's articles in step with what its pages last gave."""

import asyncio
import json
import time
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby
from urllib.parse import unquote, urlsplit

from functions.ingest.importing import values
from functions.ingest.merge import Import, ImportedText, importing
from functions.ingest.sources import boilerplate, contact_details, records
from functions.ingest.sources.http_client import Failed
from functions.ingest.sources.records import Progress, SourcePage, SourceRecord
from shared.core.database import Row
from shared.core.errors import Invalid
from shared.knowledge.article import Article
from shared.services import Services

_DETAILS = "#contact-details"  # Ends the origin of that article, which is no one page's.
_BATCH = 50  # Other writers wait while one is saved.

_HOLD = """
insert into helpdesk.source_articles values (%s, %s, %s, %s, %s)
on conflict (source, id, language) do update set (url, digest) = (excluded.url, excluded.digest)
"""
_RELEASE = """
delete from helpdesk.source_articles
where source = %s and (id, language) in (select * from unnest(%s::text[], %s::text[]))
"""
# Whether a web page is a copy or a menu depends on the other pages, so each sync decides it again.
_UNMARK = """
update helpdesk.source_pages set note = null where (source, state) = (%s, 'read') and texts -> 0 ? 'tab'
"""
_MARK = "update helpdesk.source_pages set (state, note) = (%s, %s) where (source, url) = (%s, %s)"
_ONLY_LINKS = "It holds only headings or links to other pages, so there is nothing to answer from."
_SAID = """
select id, language, origin, said from helpdesk.source_articles a join helpdesk.imports using (id, language)
where source = %s and origin = a.url order by origin
"""


@dataclass
class _Text:
    url: str
    id: str
    fields: Row
    hollow: bool

    @property
    def digest(self) -> str:
        return _digest(json.dumps([self.url, self.fields], sort_keys=True))


async def publish(services: Services, source: SourceRecord, progress: Progress, deadline: float) -> bool:
    """Whether all is saved. What is saved is noted with it, so the next call does only the rest."""
    pages = await records.pages(services, source, "not sitemap order by url")
    held = await services.db.all("select * from helpdesk.source_articles where source = %s", [source.id])
    same = await asyncio.to_thread(boilerplate.duplicates, pages)
    texts = await asyncio.to_thread(_texts, source, progress.start or source.url, pages, same, held)
    result = progress.result
    used = {text.url for text in texts} | same.keys()
    menus = [page.url for page in pages if page.state == "read" and page.texts and page.url not in used]
    if not texts and not held and source.kind != "calendar":
        otherwise = _ONLY_LINKS if menus else "No text was found there."
        raise Failed(next((page.note for page in pages if page.note), otherwise))

    keys = {(text.id, text.fields.get("language")) for text in texts}
    lost = [row for row in held if not keys & {(row["id"], None), (row["id"], row["language"])}]
    excluded = {page.url for page in pages if page.state == "excluded"}
    of_pages = [row for row in held if not row["url"].endswith(_DETAILS)]
    vanished = [row for row in lost if row["url"] not in excluded and not row["url"].endswith(_DETAILS)]
    saved = {(row["id"], row["digest"]) for row in held}
    emptied = {text.id for text in texts if text.hollow and (text.id, text.digest) not in saved}
    emptied &= {row["id"] for row in held}
    if source.kind == "website" and 2 * (len(vanished) + len(emptied)) > len(of_pages) and not progress.prune:
        result.missing = len(vanished) + len(emptied)
        texts = [text for text in texts if text.id not in emptied and not text.url.endswith(_DETAILS)]
        lost = [row for row in lost if row["url"] in excluded]
        # A site that has shrunk to one page is most likely showing a maintenance notice.
        texts = texts if len(texts) > 1 else []

    changed = [text for text in texts if (text.id, text.digest) not in saved]
    for start in range(0, len(changed), _BATCH):
        if start and time.monotonic() > deadline:
            return False
        async with importing(services) as run:
            for url, group in groupby(changed[start : start + _BATCH], lambda text: text.url):
                await _save(run, source, progress, url, list(group), held)
            await records.checkpoint(services, run.connection, source)
    if lost:
        async with importing(services) as run:
            waiting = await retire(run, source.id, lost)
            result.conflict += waiting
            result.retired += len(lost) - waiting
            await records.checkpoint(services, run.connection, source)
    result.unchanged = max(len(texts) - result.created - result.updated - result.conflict, 0)
    async with records.step(services, source) as connection:
        marks = [("duplicate", f"The same as {target}", source.id, url) for url, target in same.items()]
        marks += [("skipped", _ONLY_LINKS, source.id, url) for url in menus]
        await connection.execute(_UNMARK, [source.id])
        await connection.cursor().executemany(_MARK, marks)
    return True


async def retire(run: Import, source: int, held: list[Row]) -> int:
    """Returns how many were edited in the desk, and so wait for an admin."""
    waiting = await run.retire([(row["id"], row["language"]) for row in held])
    await run.connection.execute(
        _RELEASE, [source, [row["id"] for row in held], [row["language"] for row in held]]
    )
    return len(waiting)


async def close_to_guests(run: Import, source: int) -> None:
    """Hide a source's articles from guests now, since the next sync may find the site down."""
    rows = await (await run.connection.execute(_SAID, [source])).fetchall()
    for origin, group in groupby(rows, lambda row: row["origin"]):
        entries = [
            ImportedText(
                Article(id=row["id"], language=row["language"], **row["said"] | {"public": False}),
                row["said"],
            )
            for row in group
        ]
        await run.save(origin, entries)
    await run.connection.execute(
        "update helpdesk.source_articles set digest = '' where source = %s", [source]
    )


async def _save(
    run: Import, source: SourceRecord, progress: Progress, url: str, batch: list[_Text], held: list[Row]
) -> None:
    earlier = {row["id"]: row for row in held}
    entries = []
    for text in batch:
        before = earlier.get(text.id, {})
        # An article keeps its language, or a page in two would lose its edits whenever the balance tipped.
        fields = text.fields | {
            "id": text.id,
            "language": text.fields.get("language") or before.get("language"),
        }
        entries.append(
            ImportedText(Article.model_validate(fields), says=set(text.fields), follows=before.get("url"))
        )
    try:
        saved = (await run.save(url, entries)).articles
    except Invalid as problem:
        progress.result.warnings.append(f"{url}: {problem}")
        return
    rows = [
        (source.id, one.id, one.language, url, text.digest) for one, text in zip(saved, batch, strict=True)
    ]
    await run.connection.cursor().executemany(_HOLD, rows)
    for status, count in Counter(one.status for one in saved).items():
        setattr(progress.result, status, getattr(progress.result, status) + count)


def _texts(
    source: SourceRecord, start: str, pages: list[SourcePage], same: dict[str, str], held: list[Row]
) -> list[_Text]:
    given = {page.url: page.texts for page in pages if page.texts and page.url not in same}
    web_pages = {url: texts[0] for url, texts in given.items() if "tab" in texts[0]}
    own, details = boilerplate.without_furniture(web_pages, same.get(start, start))
    documents = {url: texts[0] for url, texts in given.items() if not texts[0].keys() & {"tab", "id"}}
    own |= boilerplate.told_apart(documents, web_pages.values())
    given = {
        url: [own[url]] if url in own else texts
        for url, texts in given.items()
        if url in own or url not in web_pages
    }

    # A page that has moved keeps its article, and with it the edits and what was taught.
    ids = {same[row["url"]]: row["id"] for row in held if row["url"] in same}
    ids |= {row["url"]: row["id"] for row in held if row["url"] not in same}
    taken = set(ids.values())
    found = []
    for url, texts in given.items():
        repeated: Counter[object] = Counter()
        for text in texts:
            fields = {name: value for name, value in text.items() if name not in ("id", "hollow")}
            fields["public"] = source.public and text.get("public", True)
            if source.kind != "calendar":
                fields["url"] = text.get("url") or url
            if "id" in text:
                repeated[key := (text["id"], text.get("language"))] += 1
                id = _id(
                    source,
                    "event" if source.kind == "calendar" else text["id"],
                    url,
                    text["id"],
                    repeated[key],
                )
            elif not (id := ids.get(url, "")):
                name = (
                    unquote(urlsplit(url).path).rsplit(".", 1)[0] if source.kind == "website" else source.kind
                )
                id = _id(source, name, url)
                id = _id(source, name, url, len(held)) if id in taken else id
            found.append(_Text(url, id, fields, text.get("hollow", False)))
    if details:
        fields = {"title": contact_details.TITLE, "content": details, "public": source.public, "url": start}
        found.append(_Text(source.url + _DETAILS, _id(source, contact_details.TITLE), fields, hollow=False))
    return found


def _id(source: SourceRecord, name: str, *identity: object) -> str:
    """The digest keeps it apart from every other source's articles, and from those written by hand."""
    return f"{values.slug(name)[:80].strip('-') or 'home'}-{_digest(json.dumps([source.url, *identity]))[:8]}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
