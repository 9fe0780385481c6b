"""Whether to call Gemini. The state is in Redis, so that all instances agree."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from shared import log
from shared.ai.failures import Outage
from shared.errors import RedisDown
from shared.messages import Tier
from shared.services import Services

Half = Literal["generation", "embedding"]
"""The two fail and recover separately."""

Leave = Literal["call", "probe", "wait"]

# From so many failures in a row, the cooldown is so many times AI_COOLDOWN_BASE_SEC.
_COOLDOWNS = {1: 1, 3: 10, 10: 30}
_TIER_3_FAILURES = 10
_PROBE_EVERY = 2
_RETIRED_SECONDS = 3600

LUA = """
local function leave(key, now)
    local state = redis.call('HGETALL', key)
    local health = {}
    for i = 1, #state, 2 do health[state[i]] = state[i + 1] end
    if now >= tonumber(health.cooldown_until or 0) then return 'call', health end
    if now < tonumber(health.probe_at) then return 'wait', health end
    return 'probe', health
end
local function claim_probe(key, now, probe_every)
    redis.call('HSET', key, 'probe_at', tostring(now + probe_every))
end
"""

# Only the first of the requests that saw the same state counts, so one blip is one failure.
_FAIL = """
if tonumber(redis.call('HGET', KEYS[1], 'failed_at') or 0) == tonumber(ARGV[1]) then
    redis.call('HSET', KEYS[1], unpack(ARGV, 2))
end
"""


@dataclass(frozen=True)
class Health:
    """Times are in seconds since the epoch."""

    failures: int = 0
    failing_since: float = 0
    failed_at: float = 0
    cooldown_until: float = 0
    probe_at: float = 0
    cause: str = ""
    not_found_at: dict[str, float] = field(default_factory=dict)  # By model id.

    def retired(self, now: float) -> list[str]:
        return [model for model, at in self.not_found_at.items() if now - at < _RETIRED_SECONDS]

    def tier(self, now: float) -> Tier:
        return 1 if now >= self.cooldown_until else 3 if self.failures >= _TIER_3_FAILURES else 2


def key(half: Half) -> str:
    return f"helpdesk:ai:{half}"


def probe_every(services: Services) -> float:
    return _PROBE_EVERY * services.settings.ai_cooldown_base_sec


def forced_tier(services: Services, tokens_today: int) -> Tier | None:
    """The tier that the settings or the day's token ceiling impose, whatever Gemini's health."""
    mode = services.settings.ai_tier_mode
    if mode == "tier3_only":
        return 3
    spent = tokens_today >= services.desk.limits.tokens_per_day
    if mode == "tier2_only" or not services.settings.gemini_api_key or spent:
        return 2
    return 1 if mode == "tier1_only" else None


def known(services: Services, half: Half) -> Health:
    return services.ai_health.get(half, Health())


def remember(services: Services, half: Half, fields: dict[str, str]) -> Health:
    health = services.ai_health[half] = Health(
        failures=int(fields.get("failures", 0)),
        failing_since=float(fields.get("failing_since", 0)),
        failed_at=float(fields.get("failed_at", 0)),
        cooldown_until=float(fields.get("cooldown_until", 0)),
        probe_at=float(fields.get("probe_at", 0)),
        cause=fields.get("cause", ""),
        not_found_at={name[6:]: float(at) for name, at in fields.items() if name.startswith("model:")},
    )
    return health


def leave_alone(services: Services, half: Half) -> Leave:
    """With Redis down, each instance goes by what it has seen itself."""
    health, now = known(services, half), services.now().timestamp()
    if health.tier(now) == 1:
        return "call"
    if now < health.probe_at:
        return "wait"
    services.ai_health[half] = replace(health, probe_at=now + probe_every(services))
    return "probe"


async def read(services: Services, half: Half) -> Health:
    with suppress(RedisDown):
        remember(services, half, await services.redis.command("HGETALL", key(half)))
    return known(services, half)


async def succeeded(services: Services, half: Half, model: str) -> None:
    health = known(services, half)
    if not health.failures and model not in health.not_found_at:  # As nearly always: spare Redis the trip.
        return
    still = {other: at for other, at in health.not_found_at.items() if other != model}
    services.ai_health[half] = Health(failed_at=health.failed_at, not_found_at=still)
    with suppress(RedisDown):
        fields = ("failures", "failing_since", "cooldown_until", "cause", f"model:{model}")
        await services.redis.command("HDEL", key(half), *fields)


async def failed(services: Services, half: Half, seen: Health, outage: Outage) -> Health:
    """Count a failure of a call that was made when the state was `seen`."""
    log.event("ai_failed", "WARNING", half=half, cause=str(outage))
    now, failures = services.now().timestamp(), seen.failures + 1
    times = max(times for least, times in _COOLDOWNS.items() if failures >= least)
    fields: dict[str, str | float] = {
        "failures": failures,
        "failing_since": seen.failing_since or now,
        "failed_at": now,
        "cooldown_until": now + times * services.settings.ai_cooldown_base_sec,
        "probe_at": now + probe_every(services),
        "cause": str(outage),
    }
    health = services.ai_health[half] = replace(known(services, half), **fields)  # type: ignore[arg-type]
    with suppress(RedisDown):
        words = [str(word) for pair in fields.items() for word in pair]
        await services.redis.script(_FAIL, [key(half)], [str(seen.failed_at), *words])
    return health


async def not_found(services: Services, half: Half, model: str) -> None:
    health, now = known(services, half), services.now().timestamp()
    services.ai_health[half] = replace(health, not_found_at={**health.not_found_at, model: now})
    with suppress(RedisDown):
        await services.redis.command("HSET", key(half), f"model:{model}", str(now))
