"""Tells a member that a question of theirs now has an answer."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from shared.core.errors import NotFound
from shared.core.models import Model
from shared.members.scope import Scope
from shared.services import Services

_UNSEEN = """
select * from (
    select distinct on (g.article_id)
        q.id, q.content as question, q.conversation_id, g.article_id, a.title, g.answered_at
    from helpdesk.gap_questions g
    join helpdesk.messages q on q.id = g.question_id
    join helpdesk.articles a on a.id = g.article_id and helpdesk.in_scope(a, %(audience)s, %(today)s)
    where g.member_id = %(member_id)s and not g.seen
    order by g.article_id, a.language <> %(language)s, a.language, g.asked_at desc
) news order by answered_at desc limit 20
"""

_SEEN = """
update helpdesk.gap_questions set seen = true where (member_id, article_id) =
    (select member_id, article_id from helpdesk.gap_questions where question_id = %s and member_id = %s)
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
