"""The daily quota. Redis holds the turns reserved today, and the ledger in Postgres sets it right."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from shared.core.desk import Desk
from shared.core.errors import RedisDown
from shared.core.models import Model
from shared.core.services import Services
from shared.members.auth import Caller
from shared.members.members import Member

# The ledger's lists are applied first, so a flush, an outage or a missed refund heals on the next turn.
LUA = """
local function words(text)
    local list = {}
    for word in string.gmatch(text, '%S+') do list[#list + 1] = word end
    return unpack(list)
end
local function reserve(key, plan_key, turn, plan, limit, seconds, spent, refunded)
    if refunded ~= '' then redis.call('SREM', key, words(refunded)) end
    redis.call('SADD', key, turn, words(spent))
    redis.call('EXPIRE', key, seconds)
    redis.call('SET', plan_key, plan, 'EX', seconds)
    if redis.call('SCARD', key) <= tonumber(limit) then return true end
    redis.call('SREM', key, turn)
    return false
end
"""


class RateLimit(Model):
    limit: int
    used: int
    remaining: int
    resets_at: datetime
    is_paid_member: bool
    upgrade_available: bool


def keys(services: Services, member_id: UUID) -> list[str]:
    """Those of today's reserved turns, and of the plan that they were reserved under."""
    return [f"helpdesk:{what}:{member_id}:{services.today}" for what in ("quota", "plan")]


def reservation(
    services: Services, turn_id: UUID, plan: str, spent: Sequence[str] = (), refunded: Sequence[str] = ()
) -> list[str | int]:
    """What the script's `reserve` takes after its keys."""
    limit = limits(services.desk)[plan]
    return [str(turn_id), plan, limit, seconds_left(services), " ".join(spent), " ".join(refunded)]


def plan_of(member: Member) -> str:
    return "guest" if member.guest else "paid" if member.paid else "free"


def limits(desk: Desk) -> dict[str, int]:
    limits = desk.limits
    return {"guest": limits.guest_per_day, "free": limits.free_per_day, "paid": limits.paid_per_day}


def status(services: Services, plan: str, used: int) -> RateLimit:
    limit = limits(services.desk)[plan]
    return RateLimit(
        limit=limit,
        used=used,
        remaining=max(0, limit - used),
        resets_at=services.desk.next_midnight(services.now()),
        is_paid_member=plan == "paid",
        upgrade_available=plan == "free",
    )


async def read(services: Services, member: Member) -> RateLimit:
    used = await services.db.value(
        "select count(*) from helpdesk.counted_turns(%s, %s) where member_id = %s and allowance = 'quota'",
        (services.today, services.now(), member.id),
    )
    return status(services, plan_of(member), used)


async def read_from_redis(services: Services, caller: Caller) -> RateLimit:
    """The best that is known while Postgres is down."""
    used, plan = 0, ""
    with suppress(RedisDown):
        lua = "return {redis.call('SCARD', KEYS[1]), redis.call('GET', KEYS[2]) or ''}"
        used, plan = await services.redis.script(lua, keys(services, caller.id))
    return status(services, plan or ("guest" if caller.guest else "free"), used)


def seconds_left(services: Services) -> int:
    now = services.now()
    return math.ceil(services.desk.next_midnight(now).timestamp() - now.timestamp())
