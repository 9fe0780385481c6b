"""Gives each passage a vector from the current model, whether it was saved just now or long ago."""

import asyncio
import math
import time
from collections.abc import Sequence
from datetime import timedelta

from pgvector import HalfVector
from psycopg import AsyncCursor, pq
from psycopg.adapt import Dumper

from shared.ai.embedder import DIMENSIONS, MAX_BATCH, Embedder, Embedding
from shared.ai.failures import AIFailure, Outage, Rejected
from shared.core import log
from shared.core.database import Connection, Row
from shared.knowledge.calibration import calibrate, try_new_languages
from shared.knowledge.lexicon import lexicon
from shared.knowledge.passage import Passage
from shared.services import Services

_CLAIM = timedelta(minutes=4)  # Short enough to expire before the next scheduled run.
_LONGEST_TEXT = 4000

# Two ranges, since an index cannot serve "<>".
_PENDING = "(v.model < %(model)s or v.model > %(model)s)"

_TAKE = f"""
with taken as (
    update helpdesk.vectors set claimed_until = %(until)s
    where passage_id = any (array(
        select passage_id from helpdesk.vectors v
        where {_PENDING} and (claimed_until is null or claimed_until <= %(now)s)
            and (%(ids)s::bigint[] is null or passage_id = any (%(ids)s))
        order by claimed_until nulls first limit {MAX_BATCH} for update skip locked
    ))
    returning passage_id
)
select p.id, p.language, p.kind, p.heading, p.table_header, p.text, p.questions, a.title
from taken join helpdesk.passages p on p.id = passage_id
join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
"""

_RELEASE = """
update helpdesk.vectors set claimed_until = null where passage_id in (
    select passage_id from helpdesk.vectors where passage_id = any (%s) for update skip locked
)
"""

_STORE = "update helpdesk.vectors set model = %s, embedding = %b, claimed_until = null where passage_id = %s"


class _HalfVectorDumper(Dumper):
    """Leaves the type for the server to infer: pgvector's own adapter asks for it on every connection."""

    format = pq.Format.BINARY

    def dump(self, vector: HalfVector) -> bytes:
        return vector.to_binary()


def cursor(connection: Connection) -> AsyncCursor[Row]:
    """One that takes a `HalfVector` for a `%b`."""
    opened = connection.cursor(binary=True)
    opened.adapters.register_dumper(HalfVector, _HalfVectorDumper)
    return opened


async def backlog(services: Services) -> int:
    """How many passages lack a vector from the current model."""
    if services.embedder is None:
        return 0
    sql = f"select count(*) from helpdesk.vectors v where {_PENDING}"
    return int(await services.db.value(sql, {"model": services.embedder.model}))


async def passages_of(services: Services, article_ids: Sequence[str]) -> list[int]:
    sql = "select array(select id from helpdesk.passages where article_id = any (%s))"
    return list(await services.db.value(sql, [list(article_ids)]))


async def backfill(services: Services, seconds: float, *, passage_ids: Sequence[int] | None = None) -> int:
    """Embed what is pending, for at most `seconds`, and return how many passages got a vector."""
    if services.embedder is None or seconds <= 0:
        return 0
    run = _Run(services, services.embedder, time.monotonic() + seconds)
    try:
        if passage_ids is None:
            while await run.next_batch(None):
                pass
            async with asyncio.timeout(run.deadline - time.monotonic()):
                await try_new_languages(services, services.embedder)
        else:
            for start in range(0, len(passage_ids), 10 * MAX_BATCH):
                while await run.next_batch(list(passage_ids[start : start + 10 * MAX_BATCH])):
                    pass
    except (AIFailure, TimeoutError) as failure:
        log.event("embedding_stopped", "WARNING", cause=str(failure) or "out of time")
    return run.embedded


class _Run:
    def __init__(self, services: Services, embedder: Embedder, deadline: float) -> None:
        self.services = services
        self.embedder = embedder
        self.deadline = deadline
        self.embedded = 0
        self.understood: Sequence[str] | None = None

    async def next_batch(self, ids: list[int] | None) -> bool:
        db, now = self.services.db, self.services.now()
        rows = await db.all(
            _TAKE, {"model": self.embedder.model, "now": now, "until": now + _CLAIM, "ids": ids}
        )
        if not rows:
            return False
        try:
            async with asyncio.timeout(self.deadline - time.monotonic()):
                vectors = await self._patiently(rows)
        except (AIFailure, TimeoutError):
            await db.run(_RELEASE, [[row["id"] for row in rows]])
            raise
        # A row without a vector stays claimed, so the rest get their turn.
        stored = [(self.embedder.model, HalfVector(vector), id) for id, vector in vectors.items()]
        async with db.transaction() as connection:
            await cursor(connection).executemany(_STORE, stored)
        self.embedded += len(stored)
        return True

    async def _patiently(self, rows: list[Row]) -> dict[int, Embedding]:
        retried = False
        while True:
            try:
                if self.understood is None:
                    self.understood = (await calibrate(self.services, self.embedder)).languages
                return await self._embed(rows)
            except Outage as outage:
                wait = outage.retry_after
                if wait is None and outage.reason == "limit":
                    wait = 60  # Limits are counted by the minute.
                if wait is None and outage.transient and not retried:
                    wait, retried = 0, True
                if wait is None or time.monotonic() + wait >= self.deadline:
                    raise
                await asyncio.sleep(max(wait, 0.1))

    async def _embed(self, rows: list[Row]) -> dict[int, Embedding]:
        try:
            vectors = await self.embedder.embed_passages([self._input(row) for row in rows])
        except Rejected:
            if len(rows) == 1:
                log.event("embedding_refused", "WARNING", passage=rows[0]["id"])
                return {}
            half = len(rows) // 2
            return await self._embed(rows[:half]) | await self._embed(rows[half:])
        return {row["id"]: vector for row, vector in zip(rows, vectors, strict=True) if usable(vector)}

    def _input(self, row: Row) -> tuple[str, str]:
        passage = Passage(row["text"], row["heading"], row["table_header"], row["kind"])
        title, text = passage.to_embed(row["title"])
        if row["language"] != "en" and row["language"] not in (self.understood or ()):
            gloss = lexicon(self.services.desk, row["language"]).gloss
            title, text = gloss(title), gloss(text) or text
        return title, "\n".join(filter(None, (row["questions"], text)))[:_LONGEST_TEXT]


def usable(vector: Embedding) -> bool:
    return len(vector) == DIMENSIONS and abs(math.hypot(*vector) - 1) < 0.01
