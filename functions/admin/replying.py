"""What staff have to hand while they reply: notes, saved replies, passages, drafts and translations."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from functions.admin.handover import drafting, notes, saved_replies, translation
from functions.admin.handover.saved_replies import ChangedSavedReply, NewSavedReply, SavedReplies, SavedReply
from shared.core.models import FilledText, Model, Text
from shared.http import Call


class NewNote(Model):
    content: Annotated[FilledText, Field(max_length=4000)]


class PassageSearch(Model):
    words: Annotated[Text, Field(max_length=200)] = Field(
        "", description="By default, what the member asked."
    )


async def add_note(call: Call, id: UUID, body: NewNote) -> None:
    """Add a note that only staff see. Honours `Idempotency-Key`."""
    key = call.request.headers.get("idempotency-key")
    await notes.add(call.services, call.member.id, id, body.content, key)


async def delete_note(call: Call, id: UUID) -> None:
    """Delete a note of your own or, as an admin, anybody's."""
    await notes.delete(call.services, call.member, id)


async def list_saved_replies(call: Call) -> SavedReplies:
    """List the saved replies, by name."""
    return await saved_replies.read(call.services)


async def add_saved_reply(call: Call, body: NewSavedReply) -> SavedReply:
    """Save a reply for all staff to use."""
    return await saved_replies.add(call.services, body)


async def change_saved_reply(call: Call, id: UUID, body: ChangedSavedReply) -> SavedReply:
    """Change a saved reply."""
    return await saved_replies.change(call.services, id, body)


async def delete_saved_reply(call: Call, id: UUID) -> None:
    """Delete a saved reply."""
    await saved_replies.delete(call.services, id)


async def find_passages(call: Call, id: UUID, body: PassageSearch) -> drafting.ReplyPassages:
    """Find passages for a reply, among the articles that this conversation's member may read."""
    return await drafting.passages(call.services, id, body.words)


async def draft_reply(call: Call, id: UUID) -> drafting.ReplyDraft:
    """Draft a checked reply, and send nothing. 409 without a model, or if the articles hold no answer."""
    return await drafting.draft(call.services, id)


async def translate_message(call: Call, id: UUID) -> translation.MessageTranslation:
    """Translate a message into English. 409 without a model."""
    return await translation.into_english(call.services, id)
