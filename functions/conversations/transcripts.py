"""A member's list of conversations, and one with its messages."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from shared.conversations.conversations import messages
from shared.conversations.handover import escalations
from shared.conversations.handover.change import Status, patience
from shared.conversations.messages import Message
from shared.core.errors import NotFound
from shared.core.models import Model
from shared.core.paging import Paging
from shared.services import Services

_PREVIEW_CHARACTERS = 120


_CONVERSATION = f"""
    select c.id, c.title, c.language, c.created_at, c.updated_at, c.deletes_at,
           coalesce(c.with_staff_until > %(now)s, false) as with_staff,
           (select left(content, {_PREVIEW_CHARACTERS}) from helpdesk.messages
            where conversation_id = c.id order by position desc limit 1) as preview,
           exists (select from helpdesk.messages
                   where conversation_id = c.id and position > c.read_through and role = 'staff') as unread,
           (select jsonb_build_object('id', id, 'status', status, 'created_at', created_at,
                                      'stalled', helpdesk.has_stalled(e, %(now)s, %(patience)s))
            from helpdesk.escalations e where conversation_id = c.id
            order by closed_at desc nulls first limit 1) as escalation,
           c.with_staff_until <= %(now)s as lapsed
    from helpdesk.conversations c
"""


class EscalationState(Model):
    """All that a member sees of one."""

    id: UUID
    status: Status
    stalled: bool = Field(description="Staff took it up and went silent, so the member may ask again.")
    created_at: datetime


class Listed(Model):
    id: UUID
    title: str | None
    language: str
    preview: str | None
    created_at: datetime
    updated_at: datetime
    with_staff: bool
    unread: bool = Field(description="It has a staff reply that the member has not been shown.")
    escalation: EscalationState | None = Field(description="The open one, or else the latest.")
    deletes_at: datetime | None = Field(description="When it will be deleted, unless it is used before then.")


class Conversation(Listed):
    messages: list[Message]


class MemberConversationPage(Model):
    conversations: list[Listed]
    next_offset: int | None


async def page(services: Services, member_id: UUID, paging: Paging) -> MemberConversationPage:
    rows = await services.db.all(
        f"""{_CONVERSATION} where member_id = %(member)s
            order by updated_at desc, id desc limit %(limit)s + 1 offset %(offset)s""",
        {"member": member_id, "now": services.now(), "patience": patience(services), **paging.model_dump()},
    )
    return MemberConversationPage(
        conversations=[Listed(**row) for row in rows[: paging.limit]],
        next_offset=paging.next_offset(rows),
    )


async def read(services: Services, member_id: UUID, id: UUID, after: UUID | None = None) -> Conversation:
    """The conversation with its messages, or those after one. They count as read from now on."""
    row = await services.db.one(
        f"{_CONVERSATION} where id = %(id)s and member_id = %(member)s",
        {"id": id, "member": member_id, "now": services.now(), "patience": patience(services)},
    )
    if row is None:
        raise NotFound
    if row["lapsed"]:  # The scheduled run would say so too, but on some platforms it comes only daily.
        await escalations.lapse(services, id)
    shown = await messages(services, id, after)
    if row.pop("unread"):
        await services.db.run(
            """update helpdesk.conversations c set read_through = greatest(read_through, m.position)
               from helpdesk.messages m where c.id = %s and m.conversation_id = c.id and m.id = %s""",
            (id, shown[-1].id if shown else after),
        )
    return Conversation(**row, unread=False, messages=shown)
