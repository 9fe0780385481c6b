"""Fetching a source's pages, a batch at a time, so that any process can go on where another stopped."""

import asyncio
import time
from collections import Counter
from hashlib import sha256

from protego import Protego

from functions.ingest.sources import addresses, pages, records
from functions.ingest.sources.addresses import Bounds
from functions.ingest.sources.http_client import AGENT, Busy, Failed, Fetched, Fetcher
from functions.ingest.sources.records import Progress, SourcePage, SourceRecord
from shared.services import Services

MAX_PAGES = 2000
MAX_BYTES = 500_000_000
MAX_SECONDS = 3600
_SITEMAPS = 50
_HOPS = 4  # The most links in a row that may be generated endlessly, such as "next month".
_OF_ONE_SHAPE = 200
_AT_ONCE = 4
_BATCH = 40
_BATCH_SECONDS = 2  # Kept small, so that the progress shown to an admin keeps moving.
_TRIES = 3
_LONGEST_DELAY = 30
_ROBOTS_BYTES = 512_000
_FORBIDDEN = "The site’s robots.txt forbids reading it."
_NOT_SHARED = "Google does not show it to everybody. Share it with “Anyone with the link”, as a viewer."

# A page that has an article is asked for again even if nothing links to it: only the site can say it is gone.
_REQUEUE = """
with forgotten as (delete from helpdesk.source_pages where source = %(id)s and texts is null)
update helpdesk.source_pages set (state, tries) = ('waiting', 0) where source = %(id)s and texts is not null
"""


class Crawl:
    def __init__(
        self, services: Services, source: SourceRecord, progress: Progress, fetcher: Fetcher
    ) -> None:
        self.services, self.source, self.progress, self.fetcher = services, source, progress, fetcher
        self.robots = Protego.parse(progress.robots)
        self.bounds = Bounds(source.url, [], [])
        self.known: set[str] = set()
        self.shapes: Counter[str] = Counter()
        self.sitemaps = 0
        self._seen: set[tuple[str, int]] = set()
        self._last_request = time.monotonic()

    async def advance(self, deadline: float) -> bool:
        """Whether every page has had its turn. Raises `Failed` if the first cannot be read, and `Busy`."""
        if self.progress.start is None:
            await self._begin()
        await self._load()
        while time.monotonic() < deadline:
            waiting = f"state = 'waiting' order by tries desc, hops, length(url), url limit {_BATCH}"
            batch = await records.pages(self.services, self.source, waiting)
            if not batch:
                return True
            if self.progress.received > MAX_BYTES or self.progress.seconds > MAX_SECONDS:
                self._warn("The site is too large or too slow to read in full. Exclude parts of it.")
                return True
            # A page that may have crashed the last process is fetched alone, so that no other is blamed.
            await self._batch(batch[:1] if batch[0].tries else batch, deadline)
        return False

    async def _begin(self) -> None:
        source, url = self.source, self.source.url
        # Only websites are subject to robots.txt: a document or feed is published to be fetched.
        crawled = source.kind == "website"
        known = await records.pages(self.services, source, "texts is not null limit 2")
        only = known[0] if len(known) == 1 and not crawled else SourcePage(source.id, url)
        if crawled:
            await self._enter(url)
        reply = await self.fetcher.follow(
            addresses.download(url, source.kind), self._conditions(only), self._enter if crawled else None
        )
        if source.kind in ("document", "sheet") and (
            reply.status in (401, 403, 404)
            or (pages.is_html(reply) and not reply.url.startswith(url) and reply.status == 200)
        ):
            raise Failed(_NOT_SHARED)
        if reply.status not in (200, 304):
            raise Failed(f"It answered with error {reply.status}.")
        if pages.is_calendar(reply):
            source.kind = "calendar"
        elif source.kind == "calendar" and reply.status == 200:
            raise Failed("It is not a calendar feed. Look for the calendar’s “iCal” address.")

        first = [only]
        if source.kind == "website":
            start = addresses.origin(reply.url) + url.removeprefix(addresses.origin(url))
            if not Bounds(start, [], []).holds(reply.url):
                start = reply.url
            listed = [addresses.tidy(one, start) for one in self.robots.sitemaps]
            usual = [addresses.tidy(one, start) for one in ("/sitemap.xml", "sitemap.xml")]
            maps = list(dict.fromkeys(filter(None, listed or usual)))[:_SITEMAPS]
            stored = await self.services.db.one(
                "select * from helpdesk.source_pages where (source, url) = (%s, %s)", [source.id, reply.url]
            )
            only = SourcePage(**stored) if stored else SourcePage(source.id, reply.url)
            first = [only, *(SourcePage(source.id, one, sitemap=True) for one in maps if one != reply.url)]
            url = start
        await self._take(only, reply)
        if only.state == "gone" or (only.state == "failed" and (source.kind != "website" or only.texts)):
            raise Failed(only.note)
        self.progress.start = url
        await self._load()
        async with records.step(self.services, source) as connection:
            await connection.execute(_REQUEUE, {"id": source.id})
            rows = await connection.execute(
                "select url from helpdesk.source_pages where source = %s", [source.id]
            )
            self.known = {row["url"] async for row in rows} | {page.url for page in first}
            self.shapes.clear()
            if source.kind == "website" and self.bounds.excludes(only.url):
                links = only.links
                only.empty("excluded")
                only.links = links
            await records.save_pages(connection, first + self._found(only))

    async def _enter(self, url: str) -> None:
        """Read the rules of the first page's site. With no answer, everything is forbidden (RFC 9309)."""
        if addresses.site_of(url) != addresses.site_of(self.source.url):
            raise Failed(f"It leads to {url}. If that is your site, add that address instead.")
        reply = await self.fetcher.follow(f"{addresses.origin(url)}/robots.txt")
        if reply.status >= 500:
            raise Failed(f"The site answered with error {reply.status}.")
        rules = reply.body[:_ROBOTS_BYTES] if reply.status == 200 and not pages.is_html(reply) else b""
        self.progress.robots = rules.decode("utf-8-sig", errors="replace").replace("\0", "")
        self.robots = Protego.parse(self.progress.robots)
        if not self.robots.can_fetch(url, AGENT):
            raise Failed(f"{_FORBIDDEN} Allow “{AGENT}” there.")
        await self._pause()

    async def _load(self) -> None:
        db, id = self.services.db, self.source.id
        others = await db.all("select url from helpdesk.sources where kind = 'website' and id <> %s", [id])
        start = self.progress.start or self.source.url
        self.bounds = Bounds(start, self.source.exclude, [row["url"] for row in others])
        rows = await db.all("select url, hops, sitemap from helpdesk.source_pages where source = %s", [id])
        self.known = {row["url"] for row in rows}
        self.shapes = Counter(addresses.shape(row["url"]) for row in rows if row["hops"])
        self.sitemaps = sum(row["sitemap"] for row in rows)

    async def _batch(self, batch: list[SourcePage], deadline: float) -> None:
        async with records.step(self.services, self.source) as connection:
            await connection.execute(
                "update helpdesk.source_pages set tries = tries + 1 where source = %s and url = any (%s)",
                [self.source.id, [page.url for page in batch]],
            )
        began, received = time.monotonic(), self.fetcher.received
        queue, asked = iter(batch), list[Busy]()

        async def work() -> None:
            for page in queue:
                try:
                    await self._visit(page)
                except Failed as problem:
                    page.fail(str(problem))
                except Busy as busy:
                    page.tries += 1
                    asked.append(busy)
                if asked or time.monotonic() > min(deadline, began + _BATCH_SECONDS):
                    return

        await asyncio.gather(*(work() for _ in range(1 if self.robots.crawl_delay(AGENT) else _AT_ONCE)))
        self.progress.seconds += time.monotonic() - began
        self.progress.received += self.fetcher.received - received
        found = [new for page in batch if page.state != "waiting" for new in self._found(page)]
        async with records.step(self.services, self.source) as connection:
            await records.save_pages(connection, batch + found)
        if asked:
            raise max(asked, key=lambda busy: busy.wait)

    async def _visit(self, page: SourcePage) -> None:
        own = self.bounds.own(page.url)
        if page.tries >= _TRIES:
            raise Failed(f"It could not be read in {_TRIES} tries.")
        if not page.sitemap and own != page.url:  # The site has moved to https, or to www.
            return self._moved(page, own)
        if not page.sitemap and self.bounds.excludes(page.url):
            return page.empty("excluded")
        if own and not self.robots.can_fetch(page.url, AGENT):
            return page.empty("skipped", _FORBIDDEN)
        await self._pause()
        if page.sitemap or addresses.is_document(page.url):  # These are often kept on another host.
            reply = await self.fetcher.follow(page.url, self._conditions(page), self._allow)
        else:
            reply = await self.fetcher.get(page.url, self._conditions(page))
        if reply.location == page.url:
            raise Failed("It redirects to itself.")
        if reply.location:
            return self._moved(page, self.bounds.own(reply.location))
        if reply.status in (404, 410) or (
            addresses.is_document(page.url) and pages.is_html(reply) and reply.status == 200
        ):
            return page.empty(
                "gone", "The site no longer has it." if page.texts else "A link to it is broken."
            )
        if reply.status == 401:
            return page.empty("skipped", "It needs a password.")
        if reply.status not in (200, 304):
            raise Failed(f"It answered with error {reply.status}.")
        return await self._take(page, reply)

    async def _allow(self, url: str) -> None:
        if self.bounds.own(url) and (self.bounds.excludes(url) or not self.robots.can_fetch(url, AGENT)):
            raise Failed("It leads to an address that is not to be read.")

    def _moved(self, page: SourcePage, target: str | None) -> None:
        if target and self.bounds.holds(target):
            page.empty("duplicate", same_as=target)
            page.links = [target]
        else:
            page.empty("skipped", "It leads away from the site.")

    async def _take(self, page: SourcePage, reply: Fetched) -> None:
        digest = sha256(reply.body).hexdigest()
        if self._is_current(page) and (reply.status == 304 or digest == page.digest):
            page.state = "read"
        else:
            content = await asyncio.to_thread(self._read, page, reply)
            if content.state == "failed":
                page.fail(content.note)
                page.links = content.links or page.links
                return
            page.empty(content.state, content.note, content.same_as)
            page.texts, page.links, page.digest = content.texts, content.links, digest
            page.good_on = self.services.today if self.source.kind == "calendar" else None
        if reply.status == 200:
            validators = (reply.headers.get(name, "") for name in ("etag", "last-modified"))
            page.etag, page.modified = (one if one and one.isascii() else None for one in validators)

    def _read(self, page: SourcePage, reply: Fetched) -> pages.Content:
        if self.source.kind == "calendar":
            from functions.ingest.sources import events

            return events.read(reply.body, self.services.desk.time_zone, self.services.today)
        return pages.sitemap(reply) if page.sitemap else pages.read(reply)

    def _is_current(self, page: SourcePage) -> bool:
        return bool(page.digest) and page.texts is not None and page.good_on in (None, self.services.today)

    def _conditions(self, page: SourcePage) -> dict[str, str]:
        known = {"If-None-Match": page.etag, "If-Modified-Since": page.modified}
        return {name: value for name, value in known.items() if value and self._is_current(page)}

    async def _pause(self) -> None:
        if delay := self.robots.crawl_delay(AGENT):
            await asyncio.sleep(self._last_request + min(delay, _LONGEST_DELAY) - time.monotonic())
            self._last_request = time.monotonic()

    def _found(self, page: SourcePage) -> list[SourcePage]:
        """The pages that this one is the first to lead to."""
        found = []
        for link in page.links if self.source.kind == "website" else []:
            if link in self.known or (link, page.hops) in self._seen:
                continue
            self._seen.add((link, page.hops))
            if new := self._admit(link, page):
                found.append(new)
                self.known.add(new.url)
        return found

    def _admit(self, link: str, by: SourcePage) -> SourcePage | None:
        if link.startswith("sitemap:"):
            self.sitemaps += 1
            if self.sitemaps > _SITEMAPS or link.removeprefix("sitemap:") in self.known:
                return None
            return SourcePage(self.source.id, link.removeprefix("sitemap:"), sitemap=True)
        url = self.bounds.own(link)
        if not url or url in self.known or not self.bounds.holds(url) or self.bounds.excludes(url):
            return None
        endless = addresses.may_be_endless(url) and not by.sitemap
        hops = by.hops + endless
        if hops > _HOPS or (endless and self.shapes[addresses.shape(url)] >= _OF_ONE_SHAPE):
            self._warn("Some calendar or list pages were not followed to their end.")
            return None
        if len(self.known) >= MAX_PAGES:
            self._warn(f"Only {MAX_PAGES:,} addresses are read. Exclude parts, or add them as sources.")
            return None
        self.shapes[addresses.shape(url)] += bool(hops)
        return SourcePage(self.source.id, url, hops=hops)

    def _warn(self, warning: str) -> None:
        if warning not in self.progress.result.warnings:
            self.progress.result.warnings.append(warning)
