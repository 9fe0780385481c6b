"""What a member thought of an answer."""

from uuid import UUID

from shared import feedback
from shared.http import Call
from shared.messages import Feedback


async def give_feedback(call: Call, id: UUID, body: Feedback) -> Feedback:
    """Rate or correct an answer. Only the fields that are sent change, and null takes one back."""
    return await feedback.give(call.services, call.member.id, id, body)
