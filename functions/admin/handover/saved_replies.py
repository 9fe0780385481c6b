"""Replies that staff keep to use again. All staff share them."""

from typing import Annotated
from uuid import UUID

from psycopg.errors import UniqueViolation
from pydantic import Field

from shared.core.errors import Invalid, Problem
from shared.core.models import FilledText, Model
from shared.services import Services


class NewSavedReply(Model):
    title: Annotated[FilledText, Field(max_length=100)]
    content: Annotated[FilledText, Field(max_length=4000, description="Markdown.")]


class ChangedSavedReply(NewSavedReply):
    version: int = Field(ge=1, lt=2**31, description="As it was read. If stale, a 409.")


class SavedReply(ChangedSavedReply):
    id: UUID


class SavedReplies(Model):
    replies: list[SavedReply]


async def read(services: Services) -> SavedReplies:
    rows = await services.db.all("select * from helpdesk.saved_replies order by lower(title)")
    return SavedReplies(replies=[SavedReply(**row) for row in rows])


async def add(services: Services, reply: NewSavedReply) -> SavedReply:
    sql = "insert into helpdesk.saved_replies (title, content) values (%(title)s, %(content)s) returning *"
    return await _save(services, sql, reply.model_dump())


async def change(services: Services, id: UUID, reply: ChangedSavedReply) -> SavedReply:
    sql = """update helpdesk.saved_replies set title = %(title)s, content = %(content)s, version = version + 1
             where id = %(id)s and version = %(version)s returning *"""
    return await _save(services, sql, reply.model_dump() | {"id": id})


async def delete(services: Services, id: UUID) -> None:
    await services.db.run("delete from helpdesk.saved_replies where id = %s", [id])


async def _save(services: Services, sql: str, values: dict[str, object]) -> SavedReply:
    try:
        row = await services.db.one(sql, values)
    except UniqueViolation:
        raise Invalid("Another saved reply has this name. Choose a different one.") from None
    if row is None:
        raise Problem(
            409, "changed_meanwhile", "Somebody has changed or deleted this reply since you opened it."
        )
    return SavedReply(**row)
