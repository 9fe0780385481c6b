"""A member's conversations."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field

from shared.errors import NotFound
from shared.messages import Message
from shared.models import Model
from shared.services import Services

_PREVIEW_CHARACTERS = 120

_CONVERSATION = f"""
    select c.id, c.title, c.language, c.created_at, c.updated_at, c.deletes_at,
           coalesce(c.with_staff_until > %(now)s, false) as with_staff,
           (select left(content, {_PREVIEW_CHARACTERS}) from helpdesk.messages
            where conversation_id = c.id order by position desc limit 1) as preview
    from helpdesk.conversations c
"""


class Listed(Model):
    id: UUID
    title: str | None
    language: str
    preview: str | None
    created_at: datetime
    updated_at: datetime
    with_staff: bool
    deletes_at: datetime | None = Field(description="When it will be deleted, unless it is used before then.")


class Conversation(Listed):
    messages: list[Message]


class Paging(Model):
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0


class Page(Model):
    conversations: list[Listed]
    next_offset: int | None


async def start(services: Services, member_id: UUID, language: str) -> UUID:
    id: UUID = await services.db.value(
        """insert into helpdesk.conversations (member_id, language, created_at, updated_at)
           values (%(member)s, %(language)s, %(now)s, %(now)s) returning id""",
        {"member": member_id, "language": language, "now": services.now()},
    )
    return id


async def page(services: Services, member_id: UUID, paging: Paging) -> Page:
    rows = await services.db.all(
        f"""{_CONVERSATION} where member_id = %(member)s
            order by updated_at desc, id desc limit %(limit)s + 1 offset %(offset)s""",
        {"member": member_id, "now": services.now(), **paging.model_dump()},
    )
    return Page(
        conversations=[Listed(**row) for row in rows[: paging.limit]],
        next_offset=paging.offset + paging.limit if len(rows) > paging.limit else None,
    )


async def read(services: Services, member_id: UUID, id: UUID) -> Conversation:
    row = await services.db.one(
        f"{_CONVERSATION} where id = %(id)s and member_id = %(member)s",
        {"id": id, "member": member_id, "now": services.now()},
    )
    if row is None:
        raise NotFound
    return Conversation(**row, messages=await messages(services, id))


async def messages(services: Services, id: UUID) -> list[Message]:
    rows = await services.db.all(
        "select * from helpdesk.messages where conversation_id = %s order by position", (id,)
    )
    return [Message(**row) for row in rows]


async def delete(services: Services, member_id: UUID, id: UUID) -> None:
    if not await services.db.run(
        "delete from helpdesk.conversations where id = %s and member_id = %s", (id, member_id)
    ):
        raise NotFound
