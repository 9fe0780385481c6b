"""The lists that staff work from. Each picks its page first, and only then looks up what a row shows."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from functions.admin import reviews
from functions.admin.handover import conversation_search
from functions.admin.handover.actions import Priority
from shared.conversations.handover.change import Status
from shared.core.errors import NotFound
from shared.core.models import Model, Text
from shared.core.paging import Paging
from shared.members.members import Member
from shared.services import Services

MEMBER = """(
    helpdesk.membership(c.member_id, %(today)s)
    || jsonb_build_object('role', (select role from helpdesk.staff where member_id = c.member_id)))"""

# A member who asks for a person after an urgent message is listed once, by that request.
_URGENT = """c.urgent_at is not null and not exists (
    select from helpdesk.escalations
    where conversation_id = c.id and closed_at is null and created_at > c.urgent_at)"""

_ORDER = "closed_at desc nulls first, waiting_since is null, priority, waiting_since, created_at, id"


class Escalation(Model):
    id: UUID
    conversation_id: UUID
    member: Member
    title: str | None
    status: Status
    priority: Priority = Field(description="1 is high and 3 is low.")
    reason: str | None
    by_staff: bool
    assigned_to: UUID | None
    assignee: str | None = Field(
        description="Once it is closed, this still names somebody who left the staff."
    )
    returned: bool = Field(description="Its assignee left the staff, and nobody has taken it since.")
    resolution_notes: str | None
    preview: str | None = Field(description="The start of the member's latest message.")
    preview_at: datetime | None
    needs_reply: bool = Field(description="It is open, and the member is waiting for staff.")
    waiting_since: datetime | None
    urgent_at: datetime | None = Field(description="Set while it is open and an urgent message waits.")
    with_staff: bool = Field(description="The assistant is silent.")
    created_at: datetime
    acknowledged_at: datetime | None
    first_reply_at: datetime | None
    closed_at: datetime | None


class EscalationFilter(Paging):
    status: Literal[Status, "open", "closed"] | None = None
    priority: Annotated[int, Field(ge=1, le=3)] | None = None
    assigned_to: UUID | Literal["nobody"] | None = None


class EscalationPage(Model):
    escalations: list[Escalation]
    next_offset: int | None


class InboxConversation(Model):
    id: UUID
    member: Member
    title: str | None
    preview: str | None = Field(description="Of the message that matches a search, or the member's latest.")
    language: str
    updated_at: datetime
    urgent_at: datetime | None = Field(description="Set until staff have dealt with an urgent message.")
    status: Status | None = Field(description="That of its open or latest escalation.")


class ConversationFilter(Paging):
    urgent: bool = Field(
        False, description="Only urgent ones that nobody has since escalated, answered or marked as handled."
    )
    member: UUID | None = None
    search: Annotated[Text, Field(max_length=200)] = Field(
        "", description="Words of its messages or title, in any order, or part of a name or address."
    )


class ConversationPage(Model):
    conversations: list[InboxConversation]
    next_offset: int | None


class Counts(Model):
    waiting: int = Field(description="Conversations that wait for staff, for whatever reason, each once.")
    pending: int
    acknowledged: int
    urgent: int
    feedback: int


async def escalations(services: Services, wanted: EscalationFilter) -> EscalationPage:
    conditions = ["true"]
    if wanted.status:
        is_open = wanted.status in ("open", "pending", "acknowledged")
        conditions.append("closed_at is null" if is_open else "closed_at is not null")
    if wanted.status not in (None, "open", "closed"):
        conditions.append("status = %(status)s")
    if wanted.priority:
        conditions.append("priority = %(priority)s")
    if wanted.assigned_to:
        conditions.append(
            "assigned_to is null" if wanted.assigned_to == "nobody" else "assigned_to = %(assigned_to)s"
        )
    found = await _escalations(
        services, " and ".join(conditions), "limit %(limit)s + 1 offset %(offset)s", **wanted.model_dump()
    )
    return EscalationPage(escalations=found[: wanted.limit], next_offset=wanted.next_offset(found))


async def escalation(services: Services, id: UUID) -> Escalation:
    found = await _escalations(services, "id = %(id)s", id=id)
    if not found:
        raise NotFound
    return found[0]


async def escalations_of(services: Services, conversation: UUID) -> list[Escalation]:
    return await _escalations(services, "conversation_id = %(id)s", id=conversation)


async def _escalations(
    services: Services, condition: str, page: str = "", **values: object
) -> list[Escalation]:
    rows = await services.db.all(
        f"""select e.*, c.title, {MEMBER} as member, left(last.content, 200) as preview, last.preview_at,
                   helpdesk.name_for_staff(
                       coalesce(assigned_to, case when closed_at is not null then former_assignee end)
                   ) as assignee,
                   e.closed_at is null and coalesce(c.with_staff_until > %(now)s, false) as with_staff,
                   e.closed_at is null and waiting_since is not null as needs_reply,
                   case when e.closed_at is null then c.urgent_at end as urgent_at
            from (select * from helpdesk.escalations where {condition} order by {_ORDER} {page}) e
            join helpdesk.conversations c on c.id = e.conversation_id
            left join lateral (select content, created_at as preview_at from helpdesk.messages
                               where conversation_id = c.id and role = 'user'
                               order by position desc limit 1) last on true
            order by {_ORDER}""",
        {**values, "now": services.now(), "today": services.today},
    )
    return [Escalation(**row) for row in rows]


async def conversations(services: Services, wanted: ConversationFilter) -> ConversationPage:
    conditions = ["message_count > 0"]
    if wanted.urgent:
        conditions.append(_URGENT)
    if wanted.member:
        conditions.append("member_id = %(member)s")
    order = "urgent_at desc, id" if wanted.urgent else "updated_at desc, id"
    condition, search = " and ".join(conditions), wanted.search.strip()
    values = wanted.model_dump() | {"search": search, "today": services.today}
    if search:
        found = await conversation_search.first(
            services, condition, order, values, wanted.offset + wanted.limit + 1
        )
        condition, values = "id = any (%(found)s::uuid[])", values | {"found": found}
    match = conversation_search.MATCH if search else "null"
    rows = await services.db.all(
        f"""select c.*, {MEMBER} as member, {match} as match,
                   (select left(content, 200) from helpdesk.messages
                    where conversation_id = c.id and role = 'user'
                    order by (%(urgent)s and classification = 'urgent') is true desc, position desc
                    limit 1) as preview,
                   (select status from helpdesk.escalations where conversation_id = c.id
                    order by closed_at desc nulls first limit 1) as status
            from (select id, member_id, title, language, updated_at, urgent_at from helpdesk.conversations c
                  where {condition} order by {order} limit %(limit)s + 1 offset %(offset)s) c
            order by {order}""",
        values,
    )
    for row in rows:
        if row["match"]:
            row["preview"] = conversation_search.excerpt(row["match"], search)
    return ConversationPage(
        conversations=[InboxConversation(**row) for row in rows[: wanted.limit]],
        next_offset=wanted.next_offset(rows),
    )


async def counts(services: Services) -> Counts:
    rows = await services.db.all(
        f"""select (select count(*) from (
                        select conversation_id from helpdesk.escalations
                        where closed_at is null and waiting_since is not null
                        union select id from helpdesk.conversations where urgent_at is not null
                        union select id from helpdesk.deleted_conversations where handled_at is null
                    ) everybody) as waiting,
                   count(*) filter (where status = 'pending') as pending,
                   count(*) filter (where status = 'acknowledged') as acknowledged,
                   (select count(*) from helpdesk.conversations c where {_URGENT}) as urgent,
                   (select count(*) from helpdesk.feedback where {reviews.NEEDS_REVIEW}) as feedback
            from helpdesk.escalations where closed_at is null"""
    )
    return Counts(**rows[0])
