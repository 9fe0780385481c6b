"""The turn's one trip to Redis before answering: the burst limit, the models' health and the cache."""

from dataclasses import dataclass
from uuid import UUID

from shared.ai import health, tiers
from shared.core import log
from shared.core.errors import RedisDown
from shared.core.models import Tier
from shared.members import burst, quota
from shared.members.quota import Usage
from shared.services import Services
from shared.turn import cache, ledger
from shared.turn.answer import Answer
from shared.turn.context import Turn

_URGENT_A_MINUTE = 5

# The keys are the burst's, the quota's, one for each hosted model, and perhaps the cache's four.
# Of the models, the first `writers` may write for this turn.
_LUA = f"""{burst.LUA}{health.LUA}{cache.LUA}
local now, burst, urgent = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] == '1'
local models, writers = tonumber(ARGV[4]), tonumber(ARGV[5])

local requests = count_request(KEYS[1])
if requests > burst and not urgent then return {{requests, ''}} end
redis.call('SET', KEYS[2], ARGV[6], 'EX', ARGV[7])

local healths, can_write = {{}}, false
for i = 1, models do
    local words, callable = health_of(KEYS[2 + i], now)
    healths[i], can_write = words, can_write or (callable and i <= writers)
end
local order, counts, written, quoted = unpack(KEYS, 3 + models)
local answer = order and cached(order, counts, written, quoted, now, can_write)
return {{requests, answer or '', unpack(healths)}}
"""


@dataclass(frozen=True)
class Gate:
    too_fast: bool
    tier: Tier
    can_write: bool
    cached: Answer | None = None


def ai_allowed(turn: Turn) -> bool:
    """Whether the settings and the day's token ceiling let this turn call a hosted model."""
    return tiers.allowed(turn.services, turn.entry.tokens_today)


def can_write(turn: Turn) -> bool:
    models = turn.services.settings.writing_models
    return ai_allowed(turn) and any(health.available(turn.services, model) for model in models)


async def pass_through(turn: Turn, *, use_cache: bool) -> Gate:
    services, entry = turn.services, turn.entry
    with log.stage("redis"):
        try:
            requests, cached = await run_script(
                services,
                entry.member.id,
                entry.usage,
                turn.cache_keys if use_cache else None,
                urgent=_is_urgent_question(turn),
                may_write=ai_allowed(turn),
            )
        except RedisDown:
            requests, cached = await burst.count_in_postgres(services, entry.member.id), ""
    return Gate(
        too_fast=burst.exceeded(services, requests) and not await _exempt_from_burst(turn),
        tier=tiers.current(services, entry.tokens_today),
        can_write=can_write(turn),
        cached=Answer.model_validate_json(cached) if cached else None,
    )


async def run_script(
    services: Services,
    member_id: UUID,
    usage: Usage,
    cache_keys: tuple[str, str] | None,
    *,
    urgent: bool = False,
    may_write: bool = True,
) -> tuple[int, str]:
    """The member's requests this minute, and any cached answer.

    It also keeps a copy of `usage`, and brings this instance up to date on the models' health.
    """
    models = [model.id for model in services.settings.hosted_models]
    keys = [burst.key(member_id), quota.key(services, member_id), *map(health.key, models)]
    if cache_keys:
        keys += [cache.ORDER, cache.COUNTS, *cache_keys]
    now, limit = str(services.now().timestamp()), services.desk.limits.requests_per_minute
    writers = len(services.settings.writing_models) if may_write else 0
    requests, cached, *healths = await services.redis.script(
        _LUA,
        keys,
        [
            now,
            limit,
            int(urgent),
            len(models),
            writers,
            usage.model_dump_json(),
            quota.seconds_left(services),
        ],
    )
    for model, words in zip(models, healths, strict=False):
        health.remember(services, model, dict(zip(words[::2], words[1::2], strict=True)))
    return requests, cached


def _is_urgent_question(turn: Turn) -> bool:
    """A new urgent question is exempt from the burst limit, since the daily allowances already bound it."""
    return turn.message.is_urgent() and turn.entry.fresh and turn.entry.kind == "question"


async def _exempt_from_burst(turn: Turn) -> bool:
    """Other urgent messages, such as those to staff, have no daily allowance, so only a few are exempt."""
    if _is_urgent_question(turn):
        return True
    return (
        turn.message.is_urgent()
        and turn.entry.fresh
        and await ledger.urgent_this_minute(turn) <= _URGENT_A_MINUTE
    )
