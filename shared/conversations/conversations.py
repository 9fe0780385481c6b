"""A member's conversations."""

from uuid import UUID

from shared.conversations.messages import Message
from shared.core.errors import NotFound
from shared.services import Services


async def start(services: Services, member_id: UUID, language: str) -> UUID:
    id: UUID = await services.db.value(
        """insert into helpdesk.conversations (member_id, language, created_at, updated_at)
           values (%(member)s, %(language)s, %(now)s, %(now)s) returning id""",
        {"member": member_id, "language": language, "now": services.now()},
    )
    return id


async def language(services: Services, member_id: UUID, id: UUID) -> str:
    found: str | None = await services.db.value(
        "select language from helpdesk.conversations where id = %s and member_id = %s", (id, member_id)
    )
    if found is None:
        raise NotFound
    return found


async def messages(services: Services, id: UUID, after: UUID | None = None) -> list[Message]:
    rows = await services.db.all(
        """select m.*, case when m.role = 'staff' then helpdesk.staff_name(m.author_id) end as author,
                  (select jsonb_build_object('helpful', helpful, 'correction', correction)
                   from helpdesk.feedback where message_id = m.id) as feedback
           from helpdesk.messages m
           where m.conversation_id = %(id)s and m.position > coalesce(
               (select position from helpdesk.messages where id = %(after)s and conversation_id = %(id)s), 0)
           order by m.position""",
        {"id": id, "after": after},
    )
    return [Message(**row) for row in rows]
