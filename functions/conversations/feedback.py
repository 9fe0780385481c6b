"""What a member thought of an answer."""

from uuid import UUID

from functions.conversations import ratings
from shared.conversations.messages import Feedback
from shared.http import Call


async def give_feedback(call: Call, id: UUID, body: Feedback) -> Feedback:
    """Rate or correct an answer. Only the fields that are sent change, and null takes one back."""
    return await ratings.give(call.services, call.member.id, id, body)
