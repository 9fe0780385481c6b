"""What staff write to each other about a conversation."""

from datetime import datetime
from uuid import UUID, uuid4, uuid5

from shared.core.errors import NotFound
from shared.core.models import Model
from shared.members.members import Member
from shared.services import Services


class Note(Model):
    id: UUID
    author_id: UUID | None
    author: str | None
    content: str
    created_at: datetime


async def about(services: Services, conversation: UUID) -> list[Note]:
    rows = await services.db.all(
        """select *, helpdesk.name_for_staff(author_id) as author from helpdesk.notes
           where conversation_id = %s order by created_at""",
        [conversation],
    )
    return [Note(**row) for row in rows]


async def add(services: Services, staff: UUID, conversation: UUID, content: str, key: str | None) -> None:
    """A retry with the same `key` adds nothing."""
    id = uuid5(conversation, f"{staff} {key} {content}") if key else uuid4()
    saved = await services.db.run(
        """insert into helpdesk.notes
           select %(id)s, %(conversation)s, %(staff)s, %(content)s, %(now)s
           where helpdesk.lock_conversation(%(conversation)s, %(staff)s)
           on conflict (id) do update set content = excluded.content""",
        {"id": id, "conversation": conversation, "staff": staff, "content": content, "now": services.now()},
    )
    if not saved:
        raise NotFound


async def delete(services: Services, staff: Member, id: UUID) -> None:
    sql = "delete from helpdesk.notes where id = %s and (author_id = %s or %s)"
    if not await services.db.run(sql, [id, staff.id, staff.role == "admin"]):
        raise NotFound("You have no such note.")
