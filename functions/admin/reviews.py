"""Members' thumbs and corrections, as an admin reviews them."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from shared.conversations.messages import Source
from shared.core.errors import NotFound, Problem
from shared.core.models import Model
from shared.core.paging import Paging
from shared.services import Services

NEEDS_REVIEW = "reviewed_at is null and (not helpful or correction is not null)"

_SHOWN = {
    "all": "true",
    "to_review": NEEDS_REVIEW,
    "corrections": "correction is not null",
    "unhelpful": "not helpful",
    "helpful": "helpful",
}


class FeedbackFilter(Paging):
    show: Literal["all", "to_review", "corrections", "unhelpful", "helpful"] = "all"


class ListedFeedback(Model):
    id: UUID
    conversation_id: UUID
    message_id: UUID | None
    helpful: bool | None
    correction: str | None
    question: str | None
    answer: str | None
    sources: list[Source]
    created_at: datetime
    reviewed_at: datetime | None


class FeedbackPage(Model):
    feedback: list[ListedFeedback]
    next_offset: int | None


async def page(services: Services, wanted: FeedbackFilter) -> FeedbackPage:
    rows = await services.db.all(
        f"""select f.*, question.content as question, answer.content as answer,
                   coalesce(answer.sources, '[]') as sources
            from (select * from helpdesk.feedback where {_SHOWN[wanted.show]}
                  order by created_at desc, id desc limit %(limit)s + 1 offset %(offset)s) f
            left join helpdesk.messages answer on answer.id = f.message_id
            left join helpdesk.taken_choices taken on taken.reply_id = answer.id
            left join helpdesk.messages question
                on question.id = coalesce(taken.question_id, answer.question_id)
            order by f.created_at desc, f.id desc""",
        wanted.model_dump(),
    )
    return FeedbackPage(
        feedback=[ListedFeedback(**row) for row in rows[: wanted.limit]], next_offset=wanted.next_offset(rows)
    )


async def mark_reviewed(services: Services, id: UUID, seen: datetime | None) -> None:
    """`seen` is the `created_at` of what the reviewer read, which every change by the member renews."""
    if await services.db.run(
        """update helpdesk.feedback set reviewed_at = coalesce(reviewed_at, %s)
           where id = %s and created_at = coalesce(%s, created_at)""",
        (services.now(), id, seen),
    ):
        return
    if await services.db.value("select true from helpdesk.feedback where id = %s", (id,)):
        raise Problem(409, "changed", "The member has changed this since. Read it again.")
    raise NotFound
