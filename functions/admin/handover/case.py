"""One conversation as staff see it, with all that was done about it."""

import asyncio
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from functions.admin.alerting import alert_log
from functions.admin.handover import inbox, notes
from functions.admin.handover.notes import Note
from functions.admin.whatsapp import thread
from shared.conversations import conversations
from shared.conversations.messages import Message
from shared.core.errors import NotFound
from shared.core.models import Model
from shared.members.members import Member
from shared.services import Services


class CaseEvent(Model):
    escalation_id: UUID | None = Field(description="Null for `handled`, which is about an urgent message.")
    action: Literal[
        "opened",
        "acknowledged",
        "replied",
        "assigned",
        "unassigned",
        "raised",
        "lowered",
        "resolved",
        "dismissed",
        "left",
        "lapsed",
        "returned",
        "asked_again",
        "handled",
    ]
    actor_id: UUID | None = Field(description="Null for the desk itself, and for somebody who was erased.")
    actor: str | None
    assignee: str | None
    created_at: datetime


class Case(Model):
    id: UUID
    member: Member
    title: str | None
    summary: str | None
    language: str
    created_at: datetime
    urgent_at: datetime | None
    with_staff: bool
    reply_address: str | None = Field(description="Where a guest asked to be e-mailed. It is unproven.")
    read_through: UUID | None = Field(description="The last staff reply that the member has been shown.")
    messages: list[Message]
    escalations: list[inbox.Escalation] = Field(description="The open one first, then the latest.")
    events: list[CaseEvent]
    alerts: list[alert_log.Alert]
    whatsapp: thread.WhatsAppThread | None = Field(description="Null for a conversation in the web chat.")
    notes: list[Note] = Field(description="For staff only.")
    has_model: bool = Field(description="Drafts and translations are on offer.")


async def read(services: Services, id: UUID) -> Case:
    row, messages, escalations, events, alerts = await asyncio.gather(
        services.db.one(
            f"""select id, title, summary, language, created_at, urgent_at, reply_address,
                       {inbox.MEMBER} as member,
                       coalesce(with_staff_until > %(now)s, false) as with_staff,
                       (select id from helpdesk.messages
                        where conversation_id = c.id and role = 'staff' and position <= c.read_through
                        order by position desc limit 1) as read_through
                from helpdesk.conversations c where id = %(id)s""",
            {"id": id, "now": services.now(), "today": services.today},
        ),
        conversations.messages(services, id),
        inbox.escalations_of(services, id),
        services.db.all(
            """select *, helpdesk.name_for_staff(actor_id) as actor,
                      helpdesk.name_for_staff(assignee_id) as assignee
               from helpdesk.escalation_events
               where conversation_id = %(id)s or escalation_id = any (array(
                   select id from helpdesk.escalations where conversation_id = %(id)s))
               order by position""",
            {"id": id},
        ),
        alert_log.about(services, id),
    )
    if row is None:
        raise NotFound
    row["whatsapp"] = await thread.read(services, id)
    settings = services.settings
    row["has_model"] = bool(settings.writing_models) and not settings.ai_switched_off
    row["notes"] = await notes.about(services, id)
    events_shown = [CaseEvent(**event) for event in events]
    return Case(**row, messages=messages, escalations=escalations, events=events_shown, alerts=alerts)
