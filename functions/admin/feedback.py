"""What members thought of the answers."""

from uuid import UUID

from pydantic import AwareDatetime, Field

from functions.admin import reviews
from shared.core.models import Model
from shared.http import Call


class Review(Model):
    created_at: AwareDatetime | None = Field(
        None, description="As listed. Feedback changed since is refused."
    )


async def list_feedback(call: Call, query: reviews.FeedbackFilter) -> reviews.FeedbackPage:
    """List members' thumbs and corrections, the latest first."""
    return await reviews.page(call.services, query)


async def review_feedback(call: Call, id: UUID, body: Review) -> None:
    """Mark a piece of feedback as reviewed."""
    await reviews.mark_reviewed(call.services, id, body.created_at)
