"""Gathers the questions that the desk missed into gaps, well after the turn that missed them."""

import asyncio
import time
from collections import Counter
from uuid import uuid4

from pgvector import HalfVector

from shared.ai.embedder import MAX_BATCH, Embedding
from shared.ai.failures import AIFailure, Rejected
from shared.core import log
from shared.core.database import Connection, Row
from shared.features.learning.grouping import Gaps, Phrasing, in_english, terms_of
from shared.knowledge.calibration import (
    QuestionCalibration,
    calibrate_questions,
)
from shared.knowledge.vectors import cursor, usable
from shared.services import Services

COMPARED = 3000  # A question is compared with this many open phrasings, the most recently asked.
_CHARACTERS = 1000

# Writers of gap_questions take turns, or two like questions could each start a gap.
# Compiling these statements would take longer than running them.
LOCK = "select pg_advisory_xact_lock(hashtext('helpdesk.gap_questions')), set_config('jit', 'off', true)"

_WITHDRAW = """
delete from helpdesk.gap_questions g where state = 'open' and (
    reason = 'thumbs_down' and not exists (
        select from helpdesk.messages r join helpdesk.feedback f on f.message_id = r.id
        where r.question_id = g.question_id and not f.helpful
    )
    or question_id in (select question_id from helpdesk.helpful_choices())
)
"""

_ENROL = """
with new as materialized (
    select question_id from helpdesk.messages where not answered and classification is distinct from 'urgent'
    union all
    select r.question_id from helpdesk.feedback f join helpdesk.messages r on r.id = f.message_id
    where not f.helpful and r.answered and r.classification is distinct from 'urgent'
    except select question_id from helpdesk.gap_questions
    except select question_id from helpdesk.helpful_choices()
)
insert into helpdesk.gap_questions
    (question_id, member_id, asked_at, reason, on_topic, digest, terms, gap_id, state)
select q.id, c.member_id, q.created_at, case when r.answered then 'thumbs_down' else 'not_covered' end,
    r.answered or r.on_topic is not false, q.digest,
    coalesce(earlier.terms, '{}'), earlier.gap_id, coalesce(earlier.state, 'open')
from unnest(array(table new)) as missed (id)
join helpdesk.messages q on q.id = missed.id
join helpdesk.messages r on r.question_id = missed.id
join helpdesk.conversations c on c.id = q.conversation_id
-- A repeat joins the earlier question's gap. After an answer it counts as a new miss.
left join lateral (
    select * from helpdesk.gap_questions where digest = q.digest and state <> 'answered' limit 1
) earlier on true
where q.kind = 'question' and q.classification is distinct from 'urgent' and q.digest is not null
for key share of q
"""

_WAITING = f"""
select g.question_id, g.digest, g.gap_id, q.content, q.language from (
    select * from (
        select distinct on (digest) * from helpdesk.gap_questions g
        where state = 'open' and (gap_id is null or %(model)s::text is not null and not exists (
            select from helpdesk.gap_questions join helpdesk.gap_vectors using (question_id)
            where digest = g.digest and model = %(model)s and state = 'open'
        ))
        order by digest, gap_id nulls first, asked_at
    ) phrasings order by gap_id is not null, asked_at limit {MAX_BATCH}
) g join helpdesk.messages q on q.id = g.question_id order by g.asked_at
"""

_KEEP_VECTOR = """
insert into helpdesk.gap_vectors
select question_id, %s, %b from helpdesk.gap_questions where question_id = %s for key share
on conflict (question_id) do update set model = excluded.model, embedding = excluded.embedding
"""

_OPEN = f"""
with recent as (
    select digest, (array_agg(question_id))[1] as question_id from helpdesk.gap_questions
    where state = 'open' and gap_id is not null group by digest order by max(asked_at) desc limit {COMPARED}
), embedded as (
    select distinct on (digest) digest, question_id
    from helpdesk.gap_vectors join helpdesk.gap_questions using (question_id)
    where model = %s and embedding is not null
)
select g.digest, g.terms, g.gap_id, embedded.question_id, embedded.question_id is not null as embedded
from recent join helpdesk.gap_questions g using (question_id)
left join embedded on embedded.digest = recent.digest
"""

_COSINES = """
with others as materialized (
    select question_id, digest, embedding
    from helpdesk.gap_vectors join helpdesk.gap_questions using (question_id)
    where question_id = any (%(others)s) and embedding is not null
)
select new.digest, near.* from others new, lateral (
    select coalesce(sum(cosine), 0) as total, count(*),
        coalesce(json_object_agg(digest, cosine) filter (where cosine > %(floor)s), '{}') as cosines
    from (
        select digest, -(embedding <#> new.embedding) as cosine
        from others where digest <> new.digest offset 0
    ) pairs
) near where new.question_id = any (%(new)s)
"""

_PLACE = """
update helpdesk.gap_questions set gap_id = %(gap_id)s, terms = %(terms)s
where digest = %(digest)s and state = 'open'
"""


async def enrol(connection: Connection) -> None:
    """Bring the list of missed questions up to date, and hold its lock for the rest of the transaction."""
    for statement in (LOCK, _WITHDRAW, _ENROL):
        await connection.execute(statement)


async def catch_up(services: Services, seconds: float, *, mend: bool = False) -> int:
    """Group what is new, by its words alone if the model does not answer in time, and say how many.

    `mend` also embeds the phrasings that were grouped without the current model, and moves the lone ones.
    """
    deadline = time.monotonic() + seconds
    async with services.db.transaction() as connection:
        await enrol(connection)
    settings, embedder, grouped = services.settings, services.embedder, 0
    if settings.embedding_model and settings.ai_switched_off:
        embedder = None
    while rows := await services.db.all(_WAITING, {"model": embedder.model if mend and embedder else None}):
        texts = [in_english(services.desk, row["content"][:_CHARACTERS], row["language"]) for row in rows]
        scale, vectors = None, list[Embedding]()
        if embedder:
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    scale = await calibrate_questions(services, embedder)
                    vectors = await embedder.embed_questions(texts)
            except (AIFailure, TimeoutError) as failure:
                log.failure("gaps_not_embedded", failure)
                # A refusal is recorded, as null vectors, so that it cannot hold up the questions behind it.
                if not (scale and isinstance(failure, Rejected)):
                    embedder, scale = None, None
        for row, text in zip(rows, texts, strict=True):
            row["terms"] = terms_of(services.desk, text)
        for row, vector in zip(rows, vectors, strict=False):
            row["vector"] = HalfVector(vector) if usable(vector) else None
        async with services.db.transaction() as connection:
            await connection.execute(LOCK)
            await _group(connection, rows, scale)
        grouped += sum(row["gap_id"] is None for row in rows)
        if len(rows) < MAX_BATCH or time.monotonic() >= deadline:
            break
    return grouped


async def _group(connection: Connection, rows: list[Row], scale: QuestionCalibration | None) -> None:
    if scale:
        await cursor(connection).executemany(
            _KEEP_VECTOR, [(scale.model, row.get("vector"), row["question_id"]) for row in rows]
        )
    known = await (await connection.execute(_OPEN, [scale and scale.model])).fetchall()
    meanings = await _meanings(connection, rows, known, scale) if scale else {}
    placed = await asyncio.to_thread(_place, rows, known, meanings, scale)
    await connection.cursor().executemany(_PLACE, placed)


def _place(
    rows: list[Row],
    known: list[Row],
    meanings: dict[str, dict[str, float]],
    scale: QuestionCalibration | None,
) -> list[Row]:
    sizes = Counter(row["gap_id"] for row in known)
    free = [row for row in rows if row["gap_id"] is None or (scale and sizes[row["gap_id"]] == 1)]
    moving = {row["digest"] for row in free if row["gap_id"]}
    gaps = Gaps(
        Phrasing(row["digest"], row["terms"], row["embedded"], row["gap_id"])
        for row in known
        if row["digest"] not in moving
    )
    placed = []
    for row in free:
        new = Phrasing(row["digest"], row["terms"], row["digest"] in meanings, row["gap_id"] or uuid4())
        placed.append(row | {"gap_id": gaps.place(new, meanings.get(new.digest, {}))})
    return placed


async def _meanings(
    connection: Connection, rows: list[Row], known: list[Row], scale: QuestionCalibration
) -> dict[str, dict[str, float]]:
    new = [row["question_id"] for row in rows]
    others = new + [row["question_id"] for row in known if row["embedded"]]
    found = await connection.execute(_COSINES, {"new": new, "others": others, "floor": scale.different})
    return {row["digest"]: scale.meanings(row["cosines"], row["total"], row["count"]) async for row in found}
