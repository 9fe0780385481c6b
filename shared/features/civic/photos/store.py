"""Reading a conversation's photos."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from shared.core.models import Model
from shared.services import Services

PHOTO_COLUMNS = "id, width, height, octet_length(jpeg) as bytes, created_at"


class Photo(Model):
    id: UUID
    width: int
    height: int
    bytes: int = Field(description="As stored.")
    created_at: datetime


async def listed(services: Services, conversation_id: UUID) -> list[Photo]:
    rows = await services.db.all(
        f"select {PHOTO_COLUMNS} from helpdesk.photos where conversation_id = %s order by position",
        (conversation_id,),
    )
    return [Photo(**row) for row in rows]


async def jpegs(services: Services, conversation_id: UUID) -> list[bytes]:
    async with services.db.connection() as connection:
        cursor = await connection.execute(
            "select jpeg from helpdesk.photos where conversation_id = %s order by position",
            (conversation_id,),
            binary=True,
        )
        return [row["jpeg"] for row in await cursor.fetchall()]
