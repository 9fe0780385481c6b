"""Answers to opening questions, shared by everybody with the same scope."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b

from shared.core.errors import RedisDown
from shared.services import Services
from shared.turn.answer import Answer

ORDER = "helpdesk:cache:order"
COUNTS = "helpdesk:cache:counts"

# A quote serves only while nothing better can be written, or it would outlast the outage.
LUA = """
local function cached(order, counts, written, quoted, now, can_write)
    for _, key in ipairs(can_write and {written} or {written, quoted}) do
        local answer = redis.call('GET', key)
        if answer then
            redis.call('ZADD', order, tostring(now), key)
            redis.call('HINCRBY', counts, 'hits', 1)
            return answer
        end
    end
    redis.call('HINCRBY', counts, 'misses', 1)
end
"""

# A script may touch only the keys that it declares, so this one returns those that no longer fit.
_KEEP = """
redis.call('SET', KEYS[2], ARGV[1], 'EX', ARGV[2])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[3] - ARGV[2])
redis.call('ZADD', KEYS[1], ARGV[3], KEYS[2])
return redis.call('ZRANGE', KEYS[1], 0, -1 - ARGV[4])
"""

_DROP = "for i = 2, #KEYS do redis.call('DEL', KEYS[i]) redis.call('ZREM', KEYS[1], KEYS[i]) end"


def keys(*all_that_shapes_the_answer: object) -> tuple[str, str]:
    """Where the written answer is kept, and where the quoted one."""
    digest = blake2b(repr(all_that_shapes_the_answer).encode(), digest_size=16).hexdigest()
    return f"helpdesk:cache:written:{digest}", f"helpdesk:cache:quoted:{digest}"


async def keep(services: Services, keys: tuple[str, str], answer: Answer) -> None:
    settings = services.settings
    with suppress(RedisDown):
        least_used = await services.redis.script(
            _KEEP,
            [ORDER, keys[answer.tier > 1]],
            [
                answer.model_dump_json(),
                settings.ai_cache_ttl_sec,
                str(services.now().timestamp()),
                settings.ai_cache_max_size,
            ],
        )
        if least_used:
            await drop(services, least_used)


async def drop(services: Services, keys: Sequence[str]) -> None:
    with suppress(RedisDown):
        await services.redis.script(_DROP, [ORDER, *keys])


async def clear(services: Services) -> None:
    await services.redis.script(_DROP, [ORDER, *await services.redis.command("ZRANGE", ORDER, 0, -1)])


async def counts(services: Services) -> tuple[int, int, int]:
    """Hits, misses and entries."""
    hits, misses, entries = await services.redis.script(
        """local counts = redis.call('HMGET', KEYS[2], 'hits', 'misses')
           return {counts[1] or 0, counts[2] or 0, redis.call('ZCOUNT', KEYS[1], ARGV[1], '+inf')}""",
        [ORDER, COUNTS],
        [str(services.now().timestamp() - services.settings.ai_cache_ttl_sec)],
    )
    return int(hits), int(misses), entries
