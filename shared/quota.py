"""The daily quota. Redis holds the turns reserved today, and the ledger in Postgres sets it right."""

import math
from datetime import datetime
from uuid import UUID

from shared.desk import Desk
from shared.errors import Problem
from shared.members import Member
from shared.models import Model
from shared.services import Services

# The ledger's lists are applied first, so a flush, an outage or a missed refund heals on the next turn.
LUA = """
local function reserve(key, turn, limit, spent, refunded, seconds)
    if #refunded > 0 then redis.call('SREM', key, unpack(refunded)) end
    redis.call('SADD', key, turn, unpack(spent))
    redis.call('EXPIRE', key, seconds)
    if redis.call('SCARD', key) <= limit then return 1 end
    redis.call('SREM', key, turn)
    return 0
end
"""


class RateLimit(Model):
    limit: int
    used: int
    remaining: int
    resets_at: datetime
    is_paid_member: bool
    upgrade_available: bool


def key(member_id: UUID) -> str:
    return f"helpdesk:quota:{member_id}"


def limits(desk: Desk) -> dict[str, int]:
    limits = desk.limits
    return {"guest": limits.guest_per_day, "free": limits.free_per_day, "paid": limits.paid_per_day}


def status(services: Services, member: Member, used: int) -> RateLimit:
    limit = limits(services.desk)["guest" if member.guest else "paid" if member.paid else "free"]
    return RateLimit(
        limit=limit,
        used=used,
        remaining=max(0, limit - used),
        resets_at=services.desk.next_midnight(services.now()),
        is_paid_member=member.paid,
        upgrade_available=not (member.paid or member.guest),
    )


async def read(services: Services, member: Member) -> RateLimit:
    used = await services.db.value(
        "select count(*) from helpdesk.counted_turns(%s, %s) where member_id = %s and allowance = 'quota'",
        (services.today, services.now(), member.id),
    )
    return status(services, member, used)


def seconds_left(services: Services) -> int:
    now = services.now()
    return math.ceil(services.desk.next_midnight(now).timestamp() - now.timestamp())


def used_up(services: Services, rate_limit: RateLimit) -> Problem:
    problem = Problem(429, "rate_limit_exceeded")
    problem.headers["Retry-After"] = str(seconds_left(services))
    problem.extra["rate_limit"] = rate_limit.model_copy(update={"remaining": 0})
    return problem
