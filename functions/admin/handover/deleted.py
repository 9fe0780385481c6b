"""Deleted conversations that needed staff: who needed them, and when."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from functions.admin.handover import inbox
from shared.core.errors import NotFound
from shared.core.models import Model
from shared.core.paging import Paging
from shared.members.members import Member
from shared.services import Services


class Trace(Model):
    id: UUID = Field(description="That of the conversation.")
    member: Member
    urgent_at: datetime | None = Field(description="Set if it held an urgent message that nobody dealt with.")
    escalated_at: datetime | None = Field(description="Set if it had an open escalation.")
    deleted_at: datetime
    handled_by: str | None
    handled_at: datetime | None


class TraceFilter(Paging):
    handled: bool = False


class TracePage(Model):
    conversations: list[Trace]
    next_offset: int | None


async def page(services: Services, wanted: TraceFilter) -> TracePage:
    rows = await services.db.all(
        f"""select c.id, urgent_at, escalated_at, deleted_at, handled_at, {inbox.MEMBER} as member,
                   helpdesk.name_for_staff(handled_by) as handled_by
            from helpdesk.deleted_conversations c where (handled_at is not null) = %(handled)s
            order by handled_at desc, urgent_at is null, deleted_at, id
            limit %(limit)s + 1 offset %(offset)s""",
        wanted.model_dump() | {"today": services.today},
    )
    return TracePage(
        conversations=[Trace(**row) for row in rows[: wanted.limit]], next_offset=wanted.next_offset(rows)
    )


async def mark_handled(services: Services, staff: UUID, id: UUID) -> None:
    """The first to do so stays on record."""
    if not await services.db.run(
        """update helpdesk.deleted_conversations
           set handled_by = case when handled_at is null then %s else handled_by end,
               handled_at = coalesce(handled_at, %s)
           where id = %s""",
        (staff, services.now(), id),
    ):
        raise NotFound
