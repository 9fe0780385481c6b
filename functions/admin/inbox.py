"""Escalations, and the conversations that they are about."""

from typing import Annotated
from uuid import UUID

from pydantic import AwareDatetime, Field

from functions.admin.handover import actions, case, deleted, inbox
from functions.admin.handover.inbox import Escalation
from shared.alerts import sending
from shared.conversations.handover import notify
from shared.conversations.whatsapp import outbox
from shared.core.models import FilledText, Model, Text
from shared.http import Call
from shared.members.members import StaffRole

Notes = Annotated[Text, Field(max_length=4000)]


class Seen(Model):
    seen: UUID | None = Field(
        None, description="The last message that you read. Whatever the member wrote after it keeps waiting."
    )


class NewStaffReply(Seen):
    message: Annotated[FilledText, Field(max_length=4000)]


class Closing(Seen):
    notes: Notes | None = Field(None, description="For staff only.")


class TakeOver(Seen):
    reason: Notes | None = Field(None, description="For staff only.")


class EscalationChange(Model):
    assigned_to: UUID | None = None
    priority: actions.Priority | None = None


class Handled(Model):
    urgent_at: AwareDatetime = Field(
        description="As it was read, so that a newer urgent message is not hidden."
    )


class Inbox(inbox.Counts):
    role: StaffRole | None = Field(description="The caller's, so that an open console learns of a change.")


async def count_inbox(call: Call) -> Inbox:
    """Count what is waiting for staff."""
    counts = await inbox.counts(call.services)
    return Inbox(**counts.model_dump(), role=call.member.role)


async def list_escalations(call: Call, query: inbox.EscalationFilter) -> inbox.EscalationPage:
    """List escalations: those that wait, by priority and longest wait, then other open ones, then closed."""
    return await inbox.escalations(call.services, query)


async def read_escalation(call: Call, id: UUID) -> Escalation:
    """Read an escalation."""
    return await inbox.escalation(call.services, id)


async def change_escalation(call: Call, id: UUID, body: EscalationChange) -> Escalation:
    """Assign an escalation, or change its priority."""
    if "assigned_to" in body.model_fields_set:
        alert = await actions.assign(call.services, call.member.id, id, body.assigned_to)
        if alert:
            await sending.send(call.services, alert, notify.SECONDS)
    if body.priority:
        await actions.prioritise(call.services, call.member.id, id, body.priority)
    return await read_escalation(call, id)


async def acknowledge_escalation(call: Call, id: UUID, body: Seen) -> Escalation:
    """Acknowledge an escalation, which silences the assistant."""
    await actions.acknowledge(call.services, call.member.id, id, body.seen)
    return await read_escalation(call, id)


async def reply_to_escalation(call: Call, id: UUID, body: NewStaffReply) -> Escalation:
    """Reply to the member, which also acknowledges. Honours `Idempotency-Key`."""
    key = call.request.headers.get("idempotency-key")
    await actions.reply(call.services, call.member.id, id, body.message, key, body.seen)
    await outbox.send_for(call.services, id)
    return await read_escalation(call, id)


async def resolve_escalation(call: Call, id: UUID, body: Closing) -> Escalation:
    """Resolve an escalation, and hand back to the assistant. 409 if more came after `seen`."""
    await actions.close(call.services, call.member.id, id, "resolved", body.notes or None, body.seen)
    await outbox.send_for(call.services, id)
    return await read_escalation(call, id)


async def dismiss_escalation(call: Call, id: UUID, body: Closing) -> Escalation:
    """Close an escalation that needs no help. 409 if more came after `seen`."""
    await actions.close(call.services, call.member.id, id, "dismissed", body.notes or None, body.seen)
    await outbox.send_for(call.services, id)
    return await read_escalation(call, id)


async def list_all_conversations(call: Call, query: inbox.ConversationFilter) -> inbox.ConversationPage:
    """List all members' conversations, the latest first."""
    return await inbox.conversations(call.services, query)


async def read_case(call: Call, id: UUID) -> case.Case:
    """Read a conversation with its summary, escalations and alerts."""
    return await case.read(call.services, id)


async def take_over(call: Call, id: UUID, body: TakeOver) -> Escalation:
    """Open an escalation on any conversation, whatever the member's plan, and acknowledge it."""
    opened = await actions.take_over(call.services, call.member.id, id, body.reason or None, body.seen)
    return await read_escalation(call, opened)


async def mark_handled(call: Call, id: UUID, body: Handled) -> None:
    """Take a conversation off the urgent list without escalating it."""
    await actions.mark_handled(call.services, call.member.id, id, body.urgent_at)


async def list_deleted_conversations(call: Call, query: deleted.TraceFilter) -> deleted.TracePage:
    """List who deleted a conversation that was urgent or escalated, and when. Its words are gone."""
    return await deleted.page(call.services, query)


async def mark_deleted_handled(call: Call, id: UUID) -> None:
    """Take a deleted conversation out of the inbox."""
    await deleted.mark_handled(call.services, call.member.id, id)
