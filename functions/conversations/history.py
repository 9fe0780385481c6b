"""A member's own conversations."""

from uuid import UUID

from pydantic import Field

from functions.conversations import deletion, transcripts
from shared.conversations.handover import escalations
from shared.core.models import Model
from shared.core.paging import Paging
from shared.http import Call


class Since(Model):
    after: UUID | None = Field(None, description="A message's id: return only the messages after it.")


async def list_conversations(call: Call, query: Paging) -> transcripts.MemberConversationPage:
    """List the caller's conversations, the latest first."""
    return await transcripts.page(call.services, call.member.id, query)


async def read_conversation(call: Call, id: UUID, query: Since) -> transcripts.Conversation:
    """Read a conversation, or poll it for new messages. Staff replies count as read once returned."""
    return await transcripts.read(call.services, call.member.id, id, query.after)


async def resume_assistant(call: Call, id: UUID, query: Since) -> transcripts.Conversation:
    """Go back to the assistant, which closes the conversation's open escalation."""
    await escalations.leave(call.services, call.member.id, id)
    return await read_conversation(call, id, query)


async def delete_conversation(call: Call, id: UUID) -> None:
    """Delete a conversation. If it was urgent or escalated, staff are still shown that, without its words."""
    await deletion.delete(call.services, call.member.id, id)
