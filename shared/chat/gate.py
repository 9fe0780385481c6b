"""The turn's one trip to Redis before answering: burst limit, quota, tiers and cache."""

import json
from dataclasses import dataclass, field
from typing import Any

from shared import burst, log, quota
from shared.ai import tiers
from shared.ai.tiers import Half, Health, Leave
from shared.chat import cache, ledger
from shared.chat.answer import Answer
from shared.chat.context import Turn
from shared.errors import RedisDown
from shared.messages import Tier

_HALVES: tuple[Half, Half] = ("generation", "embedding")
_URGENT_A_MINUTE = 5

_LUA = f"""{burst.LUA}{quota.LUA}{tiers.LUA}{cache.LUA}
local wish = cjson.decode(ARGV[1])
local given = {{requests = count_request(KEYS[1]), reserved = true, leave = {{}}, health = {{}}}}
if given.requests > wish.burst and not wish.urgent then return cjson.encode(given) end
if wish.reserve then given.reserved = reserve(KEYS[2], KEYS[3], wish.reserve) end
if not given.reserved then return cjson.encode(given) end

local halves = {{generation = KEYS[4], embedding = KEYS[5]}}
for half, key in pairs(halves) do
    given.leave[half], given.health[half] = leave(key, wish.now)
    given.leave[half] = wish.forced[half] or given.leave[half]
end
if KEYS[8] then
    given.cached = cached(KEYS[6], KEYS[7], KEYS[8], KEYS[9], wish.now, given.leave.generation ~= 'wait')
end
for half, key in pairs(halves) do
    if given.leave[half] == 'probe' and not given.cached then claim_probe(key, wish.now, wish.probe_every) end
end
return cjson.encode(given)
"""


@dataclass
class Gate:
    too_fast: bool
    reserved: bool
    tier: Tier
    leave: dict[Half, Leave]
    health: dict[Half, Health] = field(default_factory=dict)
    cached: Answer | None = None


def needs_search(turn: Turn) -> bool:
    return turn.entry.outcome == "begun" and turn.entry.kind == "question" and turn.approved is None


def forced_leave(turn: Turn) -> dict[Half, Leave]:
    """What is settled without asking Redis."""
    if not needs_search(turn):
        return dict.fromkeys(_HALVES, "wait")
    tier = tiers.forced_tier(turn.services, turn.entry.tokens_today)
    forced: dict[Half, Leave] = dict.fromkeys(_HALVES, "call" if tier == 1 else "wait") if tier else {}
    embeddings = turn.services.settings.helpdesk_embeddings
    if embeddings != "gemini":
        forced["embedding"] = "call" if embeddings == "local" else "wait"
    return forced


async def pass_through(turn: Turn) -> Gate:
    services, forced = turn.services, forced_leave(turn)
    with log.stage("redis"):
        try:
            given = await _ask_redis(turn, forced)
        except RedisDown:  # The ledger has already counted the quota.
            given = {
                "requests": await burst.count_in_postgres(services, turn.caller.id),
                "reserved": True,
                "leave": {half: forced.get(half) or tiers.leave_alone(services, half) for half in _HALVES},
            }
    health = {half: tiers.known(services, half) for half in _HALVES}
    return Gate(
        too_fast=burst.exceeded(services, given["requests"]) and not await _excused(turn),
        reserved=given["reserved"],
        tier=tiers.forced_tier(services, turn.entry.tokens_today)
        or health["generation"].tier(services.now().timestamp()),
        leave=given["leave"],
        health=health,
        cached=Answer.model_validate_json(given["cached"]) if "cached" in given else None,
    )


def _cannot_wait(turn: Turn) -> bool:
    """An urgent question that the ledger took is let through: its daily allowances are limit enough."""
    return turn.urgent and turn.entry.fresh and turn.entry.kind == "question"


async def _excused(turn: Turn) -> bool:
    """From the burst limit. Other urgent messages, such as those to staff, have no allowance: a few pass."""
    if _cannot_wait(turn):
        return True
    return turn.urgent and turn.entry.fresh and await ledger.urgent_this_minute(turn) <= _URGENT_A_MINUTE


async def _ask_redis(turn: Turn, forced: dict[Half, Leave]) -> dict[str, Any]:
    services, entry = turn.services, turn.entry
    plan = quota.plan_of(entry.member)
    reservation = {
        "turn": str(entry.turn_id),
        "plan": plan,
        "limit": quota.limits(services.desk)[plan],
        "spent": entry.spent,
        "refunded": entry.refunded,
        "seconds": quota.seconds_left(services),
    }
    wish = {
        "burst": services.desk.limits.requests_per_minute,
        "urgent": _cannot_wait(turn),
        "reserve": entry.outcome == "begun" and entry.kind == "question" and reservation,
        "now": services.now().timestamp(),
        "probe_every": tiers.probe_every(services),
        "forced": forced,
    }
    keys = [burst.key(turn.caller.id), *quota.keys(services, turn.caller.id), *map(tiers.key, _HALVES)]
    if needs_search(turn) and turn.cache_keys:
        keys += [cache.ORDER, cache.COUNTS, *turn.cache_keys]
    given: dict[str, Any] = json.loads(await services.redis.script(_LUA, keys, [json.dumps(wish)]))
    for half, fields in dict(given["health"]).items():
        tiers.remember(services, half, dict(fields))
    return given
