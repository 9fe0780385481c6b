"""A member's own conversations."""

from uuid import UUID

from shared import conversations
from shared.http import Call


async def list_conversations(call: Call, query: conversations.Paging) -> conversations.Page:
    """List the caller's conversations, the latest first."""
    return await conversations.page(call.services, call.member.id, query)


async def read_conversation(call: Call, id: UUID) -> conversations.Conversation:
    """Read a conversation, whole."""
    return await conversations.read(call.services, call.member.id, id)


async def delete_conversation(call: Call, id: UUID) -> None:
    """Delete a conversation."""
    await conversations.delete(call.services, call.member.id, id)
