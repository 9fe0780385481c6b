"""What this function's handlers check first."""

from uuid import UUID

from shared.errors import NotFound
from shared.http import Call


def require(switch: bool) -> None:
    """A feature that is switched off is not there."""
    if not switch:
        raise NotFound


async def own_conversation(call: Call, id: UUID) -> None:
    """Refuse somebody else's conversation, and answer in the language of the caller's own."""
    language = await call.services.db.value(
        "select language from helpdesk.conversations where id = %s and member_id = %s", (id, call.member.id)
    )
    if language is None:
        raise NotFound
    call.chosen_language = call.chosen_language or language
