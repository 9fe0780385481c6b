"""Adding, changing, listing and removing sources."""

from datetime import datetime
from urllib.parse import urlsplit

from pydantic import Field

from functions.ingest.merge import importing
from functions.ingest.sources import addresses, records
from functions.ingest.sources.records import Patterns, Progress, Schedule, State, SyncResult
from shared.core.errors import Invalid, NotFound, Problem
from shared.core.models import FilledText, Model
from shared.services import Services

_LIST = """
select s.*, progress is not null as syncing,
    (select count(*) from helpdesk.source_articles where source = s.id) as articles, pages.*
from helpdesk.sources s, lateral (
    select count(*) as found, count(*) filter (where state <> 'waiting') as visited,
        count(*) filter (where state = 'failed') as failed
    from helpdesk.source_pages where source = s.id and not sitemap
) pages
where id = coalesce(%s, id) order by id
"""
_PAGES = """
select p.url, state, note, texts -> 0 ->> 'title' as title, article
from helpdesk.source_pages p left join (
    select url, min(id) as article from helpdesk.source_articles where source = %(id)s
    group by url having count(distinct id) = 1
) saved using (url)
where source = %(id)s and not sitemap
order by array_position(array['failed', 'gone', 'read', 'skipped', 'duplicate'], state), p.url
"""
_ADD = """
insert into helpdesk.sources (url, kind, public, exclude, schedule, trusted, due_at, progress)
values (%s, %s, %s, %s, %s, %s, %s, '{}') on conflict (url) do nothing returning id
"""
# A process that was syncing this source loses its claim, and stops at its next step.
_CHANGE = """
update helpdesk.sources set (public, exclude, schedule, trusted, due_at, progress, claim, claimed_until) = (
    coalesce(%(public)s, public), coalesce(%(exclude)s, exclude), coalesce(%(schedule)s, schedule),
    trusted or %(trusted)s, %(now)s, '{}', null, null
) where id = %(id)s
"""


class Changes(Model):
    public: bool | None = Field(default=None, description="Guests may read its articles.")
    exclude: Patterns | None = None
    schedule: Schedule | None = None


class NewSource(Model):
    url: FilledText = Field(max_length=2000, description="A website, Google Doc or Sheet, or calendar feed.")
    public: bool = Field(default=False, description="Guests may read its articles.")
    exclude: Patterns = []
    schedule: Schedule = "daily"


class SourceStatus(records.SourceSettings):
    syncing: bool
    due_at: datetime | None
    paused_until: datetime | None = Field(description="The site asked to be left alone until then.")
    found: int = Field(description="Addresses that the current or last sync has found.")
    visited: int
    failed: int
    articles: int
    result: SyncResult | None = Field(description="Of the last sync that ended.")


class PageStatus(Model):
    url: str
    state: State
    note: str | None
    title: str | None
    article: str | None


async def listed(services: Services, id: int | None = None) -> list[SourceStatus]:
    return [SourceStatus(**row) for row in await services.db.all(_LIST, [id])]


async def status(services: Services, id: int) -> SourceStatus:
    if not (found := await listed(services, id)):
        raise NotFound("There is no such source.")
    return found[0]


async def pages(services: Services, id: int) -> list[PageStatus]:
    return [PageStatus(**row) for row in await services.db.all(_PAGES, {"id": id})]


async def find(services: Services, typed: str) -> int | None:
    """The source at this address, however it is spelt."""
    wanted = _bare(addresses.of_source(typed)[0])
    rows = await services.db.all("select id, url from helpdesk.sources")
    return next((row["id"] for row in rows if _bare(row["url"]) == wanted), None)


async def add(services: Services, new: NewSource, *, trusted: bool = False) -> int:
    """`trusted` is for the operator, who may name a private address."""
    from functions.ingest.sources import http_client

    url, kind = addresses.of_source(new.url)
    id = None
    if not await find(services, url):
        try:
            await http_client.checked(urlsplit(url).hostname or "", trusted=trusted)
        except http_client.Failed as problem:
            raise Invalid(str(problem), "address_refused") from None
        row = [url, kind, new.public, _trimmed(new.exclude), new.schedule, trusted, services.now()]
        id = await services.db.value(_ADD, row)
    if id is None:
        raise Problem(409, "source_exists", "That address is already a source.")
    for other in await listed(services):
        if other.kind == kind == "website" and addresses.site_of(other.url) == addresses.site_of(url):
            # The enclosing site gives up the pages that now belong to the new source.
            await start(services, other.id)
    return int(id)


async def change(services: Services, id: int, changes: Changes, *, trusted: bool = False) -> None:
    """Starts a sync, which applies the change."""
    from functions.ingest.sources import publisher

    before = await status(services, id)
    exclude = None if changes.exclude is None else _trimmed(changes.exclude)
    given = changes.model_dump() | {"exclude": exclude, "trusted": trusted, "now": services.now(), "id": id}
    async with importing(services) as run:
        await run.connection.execute(_CHANGE, given)
        if before.public and changes.public is False:
            await publisher.close_to_guests(run, id)


async def start(services: Services, id: int, *, prune: bool = False) -> None:
    """A sync that is under way goes on. With `prune`, one starts that retires however much has vanished."""
    await services.db.run(
        """update helpdesk.sources set (due_at, progress, claim, claimed_until) = (%s, %s, null, null)
        where id = %s and (progress is null or %s)""",
        [services.now(), records.as_json(Progress(prune=prune)), id, prune],
    )


async def remove(services: Services, id: int, *, keep_articles: bool) -> None:
    from functions.ingest.sources import publisher

    await status(services, id)
    async with importing(services) as run:
        if not keep_articles:
            held = await run.connection.execute(
                "select * from helpdesk.source_articles where source = %s", [id]
            )
            await publisher.retire(run, id, await held.fetchall())
        await run.connection.execute("delete from helpdesk.sources where id = %s", [id])


def _trimmed(patterns: list[str]) -> list[str]:
    return list(dict.fromkeys(pattern.strip() for pattern in patterns))


def _bare(url: str) -> str:
    return addresses.site_of(url) + url.removeprefix(addresses.origin(url)).rstrip("/")
