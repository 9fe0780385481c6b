"""What this function's handlers check first."""

from uuid import UUID

from shared.conversations import conversations
from shared.core.errors import NotFound
from shared.http import Call


def require(switch: bool) -> None:
    """A feature that is switched off is not there."""
    if not switch:
        raise NotFound


async def own_conversation(call: Call, id: UUID) -> None:
    """Refuse somebody else's conversation, and answer in the language of the caller's own."""
    language = await conversations.language(call.services, call.member.id, id)
    call.chosen_language = call.chosen_language or language
