"""The turn's one trip to Redis before answering: burst limit, quota, the models' health and the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from shared.ai import health, tiers
from shared.conversations.messages import Tier
from shared.core import log
from shared.core.errors import RedisDown
from shared.core.services import Services
from shared.members import burst, quota
from shared.turn import cache, ledger
from shared.turn.answer import Answer
from shared.turn.context import Turn

_URGENT_A_MINUTE = 5

# The keys are the burst's, the quota's two, one for each hosted model, and perhaps the cache's four.
# Of the models, the first `writers` may write for this turn.
_LUA = f"""{burst.LUA}{quota.LUA}{health.LUA}{cache.LUA}
local now, burst, urgent = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] == '1'
local models, writers = tonumber(ARGV[4]), tonumber(ARGV[5])

local requests = count_request(KEYS[1])
if requests > burst and not urgent then return {{requests, 1, ''}} end
if ARGV[6] and not reserve(KEYS[2], KEYS[3], unpack(ARGV, 6)) then return {{requests, 0, ''}} end

local healths, can_write = {{}}, false
for i = 1, models do
    local words, callable = health_of(KEYS[3 + i], now)
    healths[i], can_write = words, can_write or (callable and i <= writers)
end
local order, counts, written, quoted = unpack(KEYS, 4 + models)
local answer = order and cached(order, counts, written, quoted, now, can_write)
return {{requests, 1, answer or '', unpack(healths)}}
"""


@dataclass
class Gate:
    too_fast: bool
    reserved: bool
    tier: Tier
    can_write: bool
    cached: Answer | None = None


def needs_search(turn: Turn) -> bool:
    return turn.entry.outcome == "begun" and turn.entry.kind == "question" and turn.approved is None


def ai_allowed(turn: Turn) -> bool:
    """Whether the settings and the day's token ceiling let this turn call a hosted model."""
    return tiers.forced_tier(turn.services, turn.entry.tokens_today) is None


def can_write(turn: Turn) -> bool:
    models = turn.services.settings.writing_models
    return ai_allowed(turn) and any(health.available(turn.services, model) for model in models)


async def pass_through(turn: Turn) -> Gate:
    services, entry = turn.services, turn.entry
    reservation = []
    if entry.turn_id and entry.outcome == "begun" and entry.kind == "question":
        plan = quota.plan_of(entry.member)
        reservation = quota.reservation(services, entry.turn_id, plan, entry.spent, entry.refunded)
    cache_keys = turn.cache_keys if needs_search(turn) else None
    with log.stage("redis"):
        try:
            requests, reserved, cached = await run_script(
                services,
                turn.caller.id,
                reservation,
                cache_keys,
                urgent=_cannot_wait(turn),
                may_write=ai_allowed(turn),
            )
        except RedisDown:  # The ledger has already counted the quota.
            requests, reserved, cached = await burst.count_in_postgres(services, turn.caller.id), True, ""
    return Gate(
        too_fast=burst.exceeded(services, requests) and not await _excused(turn),
        reserved=reserved,
        tier=tiers.current(services, entry.tokens_today),
        can_write=can_write(turn),
        cached=Answer.model_validate_json(cached) if cached else None,
    )


async def run_script(
    services: Services,
    member_id: UUID,
    reservation: Sequence[str | int],
    cache_keys: tuple[str, str] | None,
    *,
    urgent: bool = False,
    may_write: bool = True,
) -> tuple[int, bool, str]:
    """The member's requests this minute, whether the quota allows this one, and any cached answer.

    It also brings this instance up to date on the models' health.
    """
    models = [model.id for model in services.settings.hosted_models]
    keys = [burst.key(member_id), *quota.keys(services, member_id), *map(health.key, models)]
    if cache_keys:
        keys += [cache.ORDER, cache.COUNTS, *cache_keys]
    now, limit = str(services.now().timestamp()), services.desk.limits.requests_per_minute
    writers = len(services.settings.writing_models) if may_write else 0
    requests, reserved, cached, *healths = await services.redis.script(
        _LUA, keys, [now, limit, int(urgent), len(models), writers, *reservation]
    )
    for model, words in zip(models, healths, strict=False):
        health.remember(services, model, dict(zip(words[::2], words[1::2], strict=True)))
    return requests, bool(reserved), cached


def _cannot_wait(turn: Turn) -> bool:
    """An urgent question that the ledger took is let through: its daily allowances are limit enough."""
    return turn.urgent and turn.entry.fresh and turn.entry.kind == "question"


async def _excused(turn: Turn) -> bool:
    """From the burst limit. Other urgent messages, such as those to staff, have no allowance: a few pass."""
    if _cannot_wait(turn):
        return True
    return turn.urgent and turn.entry.fresh and await ledger.urgent_this_minute(turn) <= _URGENT_A_MINUTE
