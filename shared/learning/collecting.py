"""Gathers the questions that the desk missed into gaps, well after the turn that missed them."""

import asyncio
import time
from collections import Counter
from uuid import uuid4

from pgvector import HalfVector

from shared import log
from shared.ai.embedder import MAX_BATCH, Embedding
from shared.ai.failures import AIFailure, Rejected
from shared.database import Connection, Row
from shared.knowledge.vectors import cursor, usable
from shared.learning import scale as scales
from shared.learning.grouping import Gaps, Phrasing, in_english, terms_of
from shared.learning.scale import Scale
from shared.services import Services

COMPARED = 3000  # A question is compared with this many open phrasings, the most recently asked.
_CHARACTERS = 1000

# Writers of gap_questions take turns, or two like questions could each start a gap.
# Compiling these statements would take longer than running them.
LOCK = "SELECT pg_advisory_xact_lock(hashtext('helpdesk.gap_questions')), set_config('jit', 'off', true)"

_WITHDRAW = """
DELETE FROM helpdesk.gap_questions g WHERE reason = 'thumbs_down' AND state = 'open' AND NOT EXISTS (
    SELECT FROM helpdesk.messages r JOIN helpdesk.feedback f ON f.message_id = r.id
    WHERE r.question_id = g.question_id AND NOT f.helpful
)
"""

_ENROL = """
WITH new AS MATERIALIZED (
    SELECT question_id FROM helpdesk.messages WHERE NOT answered AND classification IS DISTINCT FROM 'urgent'
    UNION ALL
    SELECT r.question_id FROM helpdesk.feedback f JOIN helpdesk.messages r ON r.id = f.message_id
    WHERE NOT f.helpful AND r.answered AND r.classification IS DISTINCT FROM 'urgent'
    EXCEPT SELECT question_id FROM helpdesk.gap_questions
)
INSERT INTO helpdesk.gap_questions
    (question_id, member_id, asked_at, reason, on_topic, digest, terms, gap_id, state)
SELECT q.id, c.member_id, q.created_at, CASE WHEN r.answered THEN 'thumbs_down' ELSE 'not_covered' END,
    r.answered OR r.on_topic IS NOT false, q.digest,
    coalesce(earlier.terms, '{}'), earlier.gap_id, coalesce(earlier.state, 'open')
FROM unnest(ARRAY(TABLE new)) AS missed (id)
JOIN helpdesk.messages q ON q.id = missed.id
JOIN helpdesk.messages r ON r.question_id = missed.id
JOIN helpdesk.conversations c ON c.id = q.conversation_id
-- A repeat goes where the first went, unless that was answered: then the answer has not worked.
LEFT JOIN LATERAL (
    SELECT * FROM helpdesk.gap_questions WHERE digest = q.digest AND state <> 'answered' LIMIT 1
) earlier ON true
WHERE q.kind = 'question' AND q.classification IS DISTINCT FROM 'urgent' AND q.digest IS NOT NULL
FOR KEY SHARE OF q
"""

_WAITING = f"""
SELECT g.question_id, g.digest, g.gap_id, q.content, q.language FROM (
    SELECT * FROM (
        SELECT DISTINCT ON (digest) * FROM helpdesk.gap_questions g
        WHERE state = 'open' AND (gap_id IS NULL OR %(model)s::text IS NOT NULL AND NOT EXISTS (
            SELECT FROM helpdesk.gap_questions JOIN helpdesk.gap_vectors USING (question_id)
            WHERE digest = g.digest AND model = %(model)s AND state = 'open'
        ))
        ORDER BY digest, gap_id NULLS FIRST, asked_at
    ) phrasings ORDER BY gap_id IS NOT NULL, asked_at LIMIT {MAX_BATCH}
) g JOIN helpdesk.messages q ON q.id = g.question_id ORDER BY g.asked_at
"""

_KEEP_VECTOR = """
INSERT INTO helpdesk.gap_vectors
SELECT question_id, %s, %b FROM helpdesk.gap_questions WHERE question_id = %s FOR KEY SHARE
ON CONFLICT (question_id) DO UPDATE SET model = excluded.model, embedding = excluded.embedding
"""

_OPEN = f"""
WITH recent AS (
    SELECT digest, (array_agg(question_id))[1] AS question_id FROM helpdesk.gap_questions
    WHERE state = 'open' AND gap_id IS NOT NULL GROUP BY digest ORDER BY max(asked_at) DESC LIMIT {COMPARED}
), embedded AS (
    SELECT DISTINCT ON (digest) digest, question_id
    FROM helpdesk.gap_vectors JOIN helpdesk.gap_questions USING (question_id)
    WHERE model = %s AND embedding IS NOT NULL
)
SELECT g.digest, g.terms, g.gap_id, embedded.question_id, embedded.question_id IS NOT NULL AS embedded
FROM recent JOIN helpdesk.gap_questions g USING (question_id)
LEFT JOIN embedded ON embedded.digest = recent.digest
"""

_COSINES = """
WITH others AS MATERIALIZED (
    SELECT question_id, digest, embedding
    FROM helpdesk.gap_vectors JOIN helpdesk.gap_questions USING (question_id)
    WHERE question_id = ANY (%(others)s) AND embedding IS NOT NULL
)
SELECT new.digest, near.* FROM others new, LATERAL (
    SELECT coalesce(sum(cosine), 0) AS total, count(*),
        coalesce(json_object_agg(digest, cosine) FILTER (WHERE cosine > %(floor)s), '{}') AS cosines
    FROM (
        SELECT digest, -(embedding <#> new.embedding) AS cosine
        FROM others WHERE digest <> new.digest OFFSET 0
    ) pairs
) near WHERE new.question_id = ANY (%(new)s)
"""

_PLACE = """
UPDATE helpdesk.gap_questions SET gap_id = %(gap_id)s, terms = %(terms)s
WHERE digest = %(digest)s AND state = 'open'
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
    if settings.helpdesk_embeddings == "gemini" and settings.ai_tier_mode in ("tier2_only", "tier3_only"):
        embedder = None
    while rows := await services.db.all(_WAITING, {"model": embedder.model if mend and embedder else None}):
        texts = [in_english(services.desk, row["content"][:_CHARACTERS], row["language"]) for row in rows]
        scale, vectors = None, list[Embedding]()
        if embedder:
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    scale = await scales.of(services, embedder)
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


async def _group(connection: Connection, rows: list[Row], scale: Scale | None) -> None:
    if scale:
        await cursor(connection).executemany(
            _KEEP_VECTOR, [(scale.model, row.get("vector"), row["question_id"]) for row in rows]
        )
    known = await (await connection.execute(_OPEN, [scale and scale.model])).fetchall()
    meanings = await _meanings(connection, rows, known, scale) if scale else {}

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
    await connection.cursor().executemany(_PLACE, placed)


async def _meanings(
    connection: Connection, rows: list[Row], known: list[Row], scale: Scale
) -> dict[str, dict[str, float]]:
    new = [row["question_id"] for row in rows]
    others = new + [row["question_id"] for row in known if row["embedded"]]
    found = await connection.execute(_COSINES, {"new": new, "others": others, "floor": scale.different})
    return {row["digest"]: scale.meanings(row["cosines"], row["total"], row["count"]) async for row in found}
