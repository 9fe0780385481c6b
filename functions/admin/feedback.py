"""What members thought of the answers."""

from uuid import UUID

from shared import feedback
from shared.http import Call


async def list_feedback(call: Call, query: feedback.Filter) -> feedback.Page:
    """List members' thumbs and corrections, the latest first."""
    return await feedback.page(call.services, query)


async def review_feedback(call: Call, id: UUID) -> None:
    """Mark a piece of feedback as reviewed."""
    await feedback.mark_reviewed(call.services, id)
