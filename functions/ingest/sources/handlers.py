"""The routes for sources. The crawler is imported only when there is something to read."""

import time
from typing import Annotated

from pydantic import Field

from functions.ingest.sources import catalogue
from functions.ingest.sources.catalogue import Changes, NewSource, PageStatus, SourceStatus
from shared.core.models import Model
from shared.http import Call, runs
from shared.knowledge.vectors import backfill, backlog
from shared.services import Services

SourceId = Annotated[int, Field(ge=1, lt=2**63)]

_DUE = "select exists (select from helpdesk.sources s where helpdesk.source_is_due(s, %s))"


class Sources(Model):
    sources: list[SourceStatus]


class SourcePages(SourceStatus):
    pages: list[PageStatus]


class Sync(Model):
    seconds: float = Field(20, ge=1, le=200, description="The cron does what is not done by then.")
    start: bool = Field(True, description="With false, only go on with a sync that is due or under way.")
    prune: bool = Field(False, description="Retire what is gone, even if that is most of the site.")


class Removal(Model):
    keep_articles: bool = False


async def list_sources(call: Call) -> Sources:
    """List the websites, documents and calendars that the desk reads, each with its last result."""
    return Sources(sources=await catalogue.listed(call.services))


async def add_source(call: Call, body: NewSource) -> SourceStatus:
    """Add a source with a public address. The cron reads it, or a call to sync it."""
    return await catalogue.status(call.services, await catalogue.add(call.services, body))


async def read_source(call: Call, id: SourceId) -> SourcePages:
    """Read a source, with what became of each of its pages."""
    status = await catalogue.status(call.services, id)
    return SourcePages(**vars(status), pages=await catalogue.pages(call.services, id))


async def change_source(call: Call, id: SourceId, body: Changes) -> SourceStatus:
    """Change a source's audience, exclusions or schedule, and start a sync."""
    await catalogue.change(call.services, id, body)
    return await catalogue.status(call.services, id)


async def remove_source(call: Call, id: SourceId, query: Removal) -> None:
    """Stop reading a source, and retire its articles."""
    await catalogue.remove(call.services, id, keep_articles=query.keep_articles)


async def sync_source(call: Call, id: SourceId, body: Sync) -> SourceStatus:
    """Sync a source now, for a while. Call again for as long as `syncing` is true."""
    if body.start:
        await catalogue.start(call.services, id, prune=body.prune)
    await _sync(call.services, body.seconds, id)
    return await catalogue.status(call.services, id)


async def run_sync(call: Call, query: runs.Budget) -> runs.Run:
    """Sync the sources that are due."""
    return await runs.run(call.services, "ingest", query, _sync)


async def _sync(services: Services, seconds: float, id: int | None = None) -> runs.Counts:
    if not await services.db.value(_DUE, [services.now()]):
        return {"synced": 0}
    from functions.ingest.sources import sync

    deadline = time.monotonic() + seconds
    synced = await sync.advance(services, seconds, id)
    embedded = await backfill(services, deadline - time.monotonic()) if synced else 0
    return {"synced": synced, "embedded": embedded, "backlog": await backlog(services)}
