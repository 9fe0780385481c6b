"""Tells a member that a question of theirs now has an answer."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from shared.errors import NotFound
from shared.knowledge.article import Scope
from shared.models import Model
from shared.services import Services

_UNSEEN = """
SELECT * FROM (
    SELECT DISTINCT ON (g.article_id)
        q.id, q.content AS question, q.conversation_id, g.article_id, a.title, g.answered_at
    FROM helpdesk.gap_questions g
    JOIN helpdesk.messages q ON q.id = g.question_id
    JOIN helpdesk.articles a ON a.id = g.article_id AND helpdesk.in_scope(a, %(audience)s, %(today)s)
    WHERE g.member_id = %(member_id)s AND NOT g.seen
    ORDER BY g.article_id, a.language <> %(language)s, a.language, g.asked_at DESC
) news ORDER BY answered_at DESC LIMIT 20
"""

_SEEN = """
UPDATE helpdesk.gap_questions SET seen = true WHERE (member_id, article_id) =
    (SELECT member_id, article_id FROM helpdesk.gap_questions WHERE question_id = %s AND member_id = %s)
"""


class NewAnswer(Model):
    id: UUID
    question: str = Field(description="In the member's own words.")
    conversation_id: UUID
    article_id: str
    title: str
    answered_at: datetime


class NewAnswers(Model):
    answers: list[NewAnswer]


async def unseen(services: Services, member_id: UUID, language: str, scope: Scope) -> NewAnswers:
    """One for each article, however often the member asked."""
    rows = await services.db.all(_UNSEEN, vars(scope) | {"member_id": member_id, "language": language})
    return NewAnswers.model_validate({"answers": rows})


async def mark_seen(services: Services, member_id: UUID, id: UUID) -> None:
    if not await services.db.run(_SEEN, [id, member_id]):
        raise NotFound
