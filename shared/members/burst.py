"""The limit on requests a minute."""

from uuid import UUID

from shared.core.errors import Problem, RedisDown
from shared.services import Services

LUA = """
local function count_request(key)
    local count = redis.call('INCR', key)
    if count == 1 then redis.call('EXPIRE', key, 60) end
    return count
end
"""


class TooFast(Problem):
    def __init__(self) -> None:
        super().__init__(429, "too_fast")
        self.headers["Retry-After"] = "60"


def key(member_or_address: UUID | str) -> str:
    return f"helpdesk:burst:{member_or_address}"


async def check(services: Services, member_or_address: UUID | str) -> None:
    try:
        count = await services.redis.script(LUA + "return count_request(KEYS[1])", [key(member_or_address)])
    except RedisDown:
        count = await count_in_postgres(services, member_or_address)
    if exceeded(services, count):
        raise TooFast


def exceeded(services: Services, count: int) -> bool:
    return count > services.desk.limits.requests_per_minute


async def count_in_postgres(services: Services, member_or_address: UUID | str) -> int:
    if isinstance(member_or_address, UUID):
        statement = """update helpdesk.members
                       set burst_count = case when burst_minute > %(now)s - interval '1 minute'
                                              then burst_count + 1 else 1 end,
                           burst_minute = case when burst_minute > %(now)s - interval '1 minute'
                                               then burst_minute else %(now)s end
                       where id = %(id)s returning burst_count"""
    else:  # No address is stored with a new guest, so they all share the limit.
        statement = """select count(*) + 1 from helpdesk.members
                       where guest and created_at > %(now)s - interval '1 minute'"""
    return await services.db.value(statement, {"id": member_or_address, "now": services.now()}) or 1
