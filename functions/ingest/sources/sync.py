"""A sync: fetch the pages (crawler.py), then save what changed (publisher.py).

All its state is in Postgres, so the cron, the console and the command line each move it on for a while.
"""

import asyncio
import time
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import uuid4

from functions.ingest.sources import publisher, records
from functions.ingest.sources.crawler import Crawl
from functions.ingest.sources.http_client import Busy, Failed, Fetcher
from functions.ingest.sources.records import Progress, SourceRecord, Superseded
from shared.core import log
from shared.core.errors import DatabaseDown
from shared.services import Services

_PAUSES = 20
_RETRY = timedelta(hours=3)
# A scheduler that calls once a day does so at any time in its hour.
_EARLY = 0.05

_CLAIM = """
update helpdesk.sources set (claim, claimed_until) = (%(claim)s, %(until)s) where id = (
    select id from helpdesk.sources s
    where helpdesk.source_is_due(s, %(now)s) and id = coalesce(%(id)s, id) and id <> all (%(done)s)
    order by due_at limit 1 for update skip locked
) returning *
"""
_RELEASE = """
update helpdesk.sources set (claim, claimed_until, due_at, paused_until) = (null, null, %s, %s) where id = %s
"""


async def advance(services: Services, seconds: float, id: int | None = None) -> int:
    """Work on the sources that are due, or on one of them, and return how many syncs ended."""
    deadline, ended = time.monotonic() + seconds, 0
    done: list[int] = []
    while time.monotonic() < deadline:
        now = services.now()
        claim = {"claim": uuid4(), "now": now, "until": now + records.CLAIM, "id": id, "done": done}
        if not (row := await services.db.one(_CLAIM, claim)):
            break
        done.append(row["id"])
        try:
            ended += await _work(services, SourceRecord(**row), deadline)
        except Superseded:
            continue
        except asyncio.CancelledError:  # Ctrl+C, or the server is stopping.
            await services.db.run(
                "update helpdesk.sources set claimed_until = null where claim = %s", [row["claim"]]
            )
            raise
    return ended


async def _work(services: Services, source: SourceRecord, deadline: float) -> bool:
    progress = source.progress = source.progress or Progress()
    fetcher = Fetcher(services.now, urlsplit(source.url).hostname if source.trusted else None)
    ended, wait = True, timedelta()
    try:
        ended = await Crawl(services, source, progress, fetcher).advance(deadline)
        ended = ended and await publisher.publish(services, source, progress, deadline)
    except Busy as busy:
        progress.pauses += 1
        ended, wait = progress.pauses > (_PAUSES if progress.start else 2), busy.wait
        progress.result.error = "The site keeps saying that it is too busy." if ended else None
    except Failed as problem:
        ended, progress.result.error = True, str(problem)
    except (Superseded, DatabaseDown):
        raise
    except Exception as error:  # The other sources still have their turn.
        log.failure("sync_failed", error, source=source.id)
        ended, progress.result.error = True, "The desk failed while reading it. Its log has the cause."
    finally:
        await fetcher.close()

    now = services.now()
    due = now + wait if not ended else None
    async with records.step(services, source) as connection:
        if ended:
            progress.result.finished_at = now
            if interval := records.INTERVALS.get(source.schedule):
                due = now + (min(interval, _RETRY) if progress.result.error else interval * (1 - _EARLY))
            await connection.execute(
                "update helpdesk.sources set (progress, result) = (null, %s) where id = %s",
                [records.as_json(progress.result), source.id],
            )
        await connection.execute(_RELEASE, [due, now + wait if wait else None, source.id])
    return ended
