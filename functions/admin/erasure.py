"""Erasing a member."""

from contextlib import suppress
from uuid import UUID

from shared.core.errors import RedisDown
from shared.members import burst, quota
from shared.services import Services
from shared.turn import cache


async def erase(services: Services, member_id: UUID) -> bool:
    """Remove everything of theirs, and say whether there was such a member."""
    erased = await services.db.run("delete from helpdesk.members where id = %s", (member_id,))
    # If Redis is down, all of this still expires within a day.
    with suppress(RedisDown):
        await services.redis.command("DEL", burst.key(member_id), quota.key(services, member_id))
        # Cached answers do not record who asked, and one may repeat this member's question.
        await cache.clear(services)
    return bool(erased)
