"""Adding, fetching and deleting a member's photos, and the limits on them."""

import asyncio
import hashlib
from uuid import UUID

from shared.core.database import Row
from shared.core.errors import NotFound, Problem
from shared.features.civic.photos.store import PHOTO_COLUMNS, Photo
from shared.members.members import Member
from shared.services import Services

MAX_PHOTOS = 5
MAX_MEGABYTES = 5
MAX_TOTAL_MEGABYTES = 20
MAX_PER_MEMBER = 50  # So that nobody can take all of the desk's storage.
MEGABYTE = 2**20

_USE = """
    select count(*) filter (where c.id = %(conversation)s) as photos,
           coalesce(sum(sent_bytes) filter (where c.id = %(conversation)s), 0) as sent_bytes,
           count(*) filter (where c.member_id = %(member)s) as of_member,
           coalesce(sum(octet_length(jpeg)), 0) as stored_bytes
    from helpdesk.photos p join helpdesk.conversations c on c.id = p.conversation_id
"""


async def add(services: Services, member_id: UUID, conversation_id: UUID, data: bytes) -> Photo:
    from shared.features.civic.photos.sanitiser import clean

    if len(data) > MAX_MEGABYTES * MEGABYTE:
        raise Problem(413, "photo_size", megabytes=MAX_MEGABYTES)
    cleaned = await asyncio.to_thread(clean, data)
    values = {
        "member": member_id,
        "conversation": conversation_id,
        "digest": hashlib.sha256(data).digest(),
        "sent_bytes": len(data),
        "now": services.now(),
        **vars(cleaned),
    }
    async with services.db.transaction() as connection:

        async def one(sql: str) -> Row | None:
            return await (await connection.execute(sql, values)).fetchone()

        # One upload at a time on the whole desk, since they all count against its ceiling.
        await connection.execute("select pg_advisory_xact_lock('helpdesk.photos'::regclass::oid::bigint)")
        row = await one(
            f"""select {PHOTO_COLUMNS} from helpdesk.photos
                where conversation_id = %(conversation)s and digest = %(digest)s"""
        )
        if row is None:
            _check_room(services, await one(_USE) or {}, len(data), len(cleaned.jpeg))
            row = await one(
                f"""insert into helpdesk.photos
                        (conversation_id, digest, sent_bytes, width, height, jpeg, created_at)
                    select id, %(digest)s, %(sent_bytes)s, %(width)s, %(height)s, %(jpeg)s, %(now)s
                    from helpdesk.conversations where id = %(conversation)s and member_id = %(member)s
                    for key share returning {PHOTO_COLUMNS}"""
            )
    if row is None:
        raise NotFound
    return Photo(**row)


def _check_room(services: Services, use: Row, sent_bytes: int, stored_bytes: int) -> None:
    if use["photos"] >= MAX_PHOTOS:
        raise Problem(409, "photo_count", limit=MAX_PHOTOS)
    if use["sent_bytes"] + sent_bytes > MAX_TOTAL_MEGABYTES * MEGABYTE:
        raise Problem(409, "photo_total", megabytes=MAX_TOTAL_MEGABYTES)
    if use["of_member"] >= MAX_PER_MEMBER:
        raise Problem(409, "photo_share", limit=MAX_PER_MEMBER)
    if use["stored_bytes"] + stored_bytes > services.desk.limits.photo_storage_mb * MEGABYTE:
        raise Problem(409, "photo_storage")


async def jpeg(services: Services, reader: Member, id: UUID) -> bytes:
    found: bytes | None = await services.db.value(
        """select jpeg from helpdesk.photos p join helpdesk.conversations c on c.id = p.conversation_id
           where p.id = %s and (c.member_id = %s or %s)""",
        (id, reader.id, reader.role is not None),
    )
    if found is None:
        raise NotFound
    return found


async def delete(services: Services, member_id: UUID, id: UUID) -> None:
    if not await services.db.run(
        """delete from helpdesk.photos p using helpdesk.conversations c
           where p.id = %s and c.id = p.conversation_id and c.member_id = %s""",
        (id, member_id),
    ):
        raise NotFound
