"""Gaps as admins see them: what was asked, by how many, and what could answer it."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from shared.conversations import Paging
from shared.database import Row
from shared.errors import NotFound
from shared.knowledge.words import grammar, words_in
from shared.learning import collecting
from shared.models import Model
from shared.services import Services

State = Literal["open", "answered", "ignored"]

MAX_PHRASINGS = 100
_CATCH_UP_SECONDS = 3

_PAGE = """
WITH by_member AS (
    SELECT gap_id, count(*) AS times, count(*) FILTER (WHERE reason = 'thumbs_down') AS thumbs_down,
        bool_or(on_topic) AS on_topic, max(asked_at) AS last_asked_at, max(answered_at) AS answered_at
    FROM helpdesk.gap_questions WHERE state = %(state)s AND gap_id IS NOT NULL GROUP BY gap_id, member_id
), gaps AS (
    SELECT gap_id AS id, count(*) AS people, sum(times) AS times, sum(thumbs_down) AS thumbs_down,
        bool_or(on_topic) AS on_topic, max(last_asked_at) AS last_asked_at, max(answered_at) AS answered_at
    FROM by_member GROUP BY gap_id
), page AS (
    SELECT * FROM gaps ORDER BY {order} LIMIT %(limit)s OFFSET %(offset)s
)
SELECT (SELECT count(*) FROM gaps) AS total,
    (SELECT count(*) FROM helpdesk.gap_questions WHERE gap_id IS NULL) AS waiting,
    ARRAY(
        SELECT to_jsonb(page) || jsonb_build_object('questions', ARRAY(
            SELECT jsonb_build_object('text', left(q.content, 300), 'language', q.language) FROM (
                SELECT (array_agg(question_id ORDER BY asked_at))[1] AS id, count(*), min(asked_at)
                FROM helpdesk.gap_questions WHERE gap_id = page.id AND state = %(state)s
                GROUP BY digest ORDER BY 2 DESC, 3 LIMIT 3
            ) top JOIN helpdesk.messages q USING (id) ORDER BY count DESC, min
        ), 'article_id', (
            SELECT article_id FROM helpdesk.gap_questions WHERE gap_id = page.id AND state = %(state)s
            ORDER BY answered_at DESC LIMIT 1
        )) FROM page ORDER BY {order}
    ) AS gaps
""".format(order="answered_at DESC, people DESC, on_topic DESC, last_asked_at DESC, id")

_BEFORE = """(
    SELECT content FROM helpdesk.messages
    WHERE conversation_id = q.conversation_id AND position < q.position AND kind = 'question'
    ORDER BY position DESC LIMIT 1
)"""

_ASKED = f"""
SELECT q.id, q.content AS text, q.language, q.conversation_id, people, {_BEFORE} AS after FROM (
    SELECT (array_agg(question_id ORDER BY asked_at))[1] AS id, count(DISTINCT member_id) AS people,
        min(asked_at)
    FROM helpdesk.gap_questions WHERE gap_id = %s AND state = 'open'
    GROUP BY digest ORDER BY people DESC, min LIMIT {MAX_PHRASINGS}
) phrasings JOIN helpdesk.messages q USING (id) ORDER BY people DESC, min
"""

_HINTS = """
WITH asked AS (
    SELECT r.* FROM helpdesk.gap_questions g JOIN helpdesk.messages r USING (question_id)
    WHERE gap_id = %s AND state = 'open' ORDER BY asked_at DESC LIMIT 200
), hints AS (
    SELECT 'staff' AS kind, reply.* FROM asked, LATERAL (
        SELECT content, language, conversation_id, created_at FROM helpdesk.messages
        WHERE conversation_id = asked.conversation_id AND position > asked.position AND role = 'staff'
        ORDER BY position LIMIT 1
    ) reply
    UNION
    SELECT 'correction', f.correction, language, asked.conversation_id, f.created_at
    FROM asked JOIN helpdesk.feedback f ON f.message_id = asked.id WHERE f.correction IS NOT NULL
    UNION
    (SELECT DISTINCT ON (content) 'disliked', content, language, conversation_id, created_at
     FROM asked WHERE answered)
)
SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY kind ORDER BY created_at DESC) FROM hints) numbered
WHERE row_number <= 3 ORDER BY kind DESC, row_number
"""

_BEFORE_REPLY = f"""
SELECT * FROM (
    SELECT DISTINCT ON (lower(q.content)) q.id, q.content AS text, q.language, q.conversation_id, q.position,
        1 AS people, {_BEFORE} AS after
    FROM helpdesk.messages q
    WHERE conversation_id = %(conversation_id)s AND position < %(position)s
        AND kind IN ('question', 'to_staff') AND classification IS DISTINCT FROM 'urgent'
    ORDER BY lower(q.content), position DESC
) asked ORDER BY position DESC LIMIT 5
"""

_MOVE = """
UPDATE helpdesk.gap_questions SET state = %(to)s, article_id = NULL, answered_at = NULL, seen = false
WHERE gap_id = %(id)s AND state = %(state)s
"""


class Filter(Paging):
    state: State = "open"


class Question(Model):
    text: str
    language: str


class Gap(Model):
    id: UUID
    questions: list[Question] = Field(description="The three commonest ways of asking.")
    people: int
    times: int
    thumbs_down: int
    on_topic: bool
    last_asked_at: datetime
    article_id: str | None


class GapPage(Model):
    total: int
    waiting: int = Field(description="Questions that have yet to be grouped.")
    gaps: list[Gap]
    next_offset: int | None


class Asked(Question):
    id: UUID = Field(description="The first message that asked it this way.")
    conversation_id: UUID
    people: int
    after: str | None = Field(description="The question before it, if it seems to lean on that one.")


class Hint(Model):
    kind: Literal["staff", "correction", "disliked"]
    content: str
    language: str
    conversation_id: UUID


class Unanswered(Model):
    """What an admin needs in order to answer."""

    asked: list[Asked]
    hints: list[Hint]


async def page(services: Services, wanted: Filter) -> GapPage:
    if wanted.offset == 0:
        await collecting.catch_up(services, _CATCH_UP_SECONDS)
    [found] = await services.db.all(_PAGE, vars(wanted))
    return GapPage(**found, next_offset=wanted.next_offset(range(wanted.offset, found["total"])))


async def read(services: Services, id: UUID) -> Unanswered:
    asked = await services.db.all(_ASKED, [id])
    if not asked:
        raise NotFound("This gap is no longer open.")
    return _unanswered(services, asked, await services.db.all(_HINTS, [id]))


async def around_reply(services: Services, message_id: UUID) -> Unanswered:
    """A staff reply, with what the member had asked before it, the latest first."""
    sql = "SELECT * FROM helpdesk.messages WHERE id = %s AND role = 'staff'"
    reply = await services.db.one(sql, [message_id])
    if reply is None:
        raise NotFound("There is no such staff reply. Its conversation may have been deleted.")
    return _unanswered(services, await services.db.all(_BEFORE_REPLY, reply), [reply | {"kind": "staff"}])


async def move(services: Services, id: UUID, state: State, to: Literal["open", "ignored"]) -> None:
    async with services.db.transaction() as connection:
        await connection.execute(collecting.LOCK)
        if not (await connection.execute(_MOVE, {"id": id, "state": state, "to": to})).rowcount:
            raise NotFound(f"This gap is no longer {state}.")


def _unanswered(services: Services, asked: list[Row], hints: list[Row]) -> Unanswered:
    for row in asked:
        rules, words = grammar(services.desk, row["language"]), set(words_in(row["text"]))
        own = len(words - rules.stop_words)
        if own > (2 if words & rules.referring_words else 0):
            row["after"] = None
    return Unanswered.model_validate({"asked": asked, "hints": hints})
