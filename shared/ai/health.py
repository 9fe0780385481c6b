"""How each hosted model has fared lately, and whether it is resting.

The record is in Redis, so that all instances agree. While Redis is down, each goes by what it has seen.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

from shared.ai.failures import AIFailure, Outage, Reason
from shared.ai.generator import Generator
from shared.core import log
from shared.core.desk import Desk
from shared.core.errors import RedisDown
from shared.core.models import Model
from shared.core.settings import Settings

if TYPE_CHECKING:
    from shared.core.redis import Redis


# Pairs of failures in a row and the cooldown they bring, as a multiple of AI_COOLDOWN_BASE_SEC.
_COOLDOWNS = {1: 1, 3: 10, 10: 30}
_PROBE_EVERY = 2
_LONGEST_RETRY_AFTER = 3600
_SUCCESS_NOTED_EVERY = 300

LUA = """
local function health_of(key, now)
    local words, fields = redis.call('HGETALL', key), {}
    for i = 1, #words, 2 do fields[words[i]] = words[i + 1] end
    return words, now >= math.min(tonumber(fields.cooldown_until or 0), tonumber(fields.probe_at or 0))
end
"""

# Compare-and-set: of the requests that read the same value, only the first changes it.
_SET_IF_UNCHANGED = """
if tonumber(redis.call('HGET', KEYS[1], ARGV[1]) or 0) ~= tonumber(ARGV[2]) then return 0 end
redis.call('HSET', KEYS[1], unpack(ARGV, 3))
return 1
"""


class ModelHealth(Model):
    """Times are in seconds since the epoch."""

    failures: int = 0  # Consecutive failures.
    failing_since: float = 0
    failed_at: float = 0
    worked_at: float = 0
    cooldown_until: float = 0
    probe_at: float = 0  # From then on, one request may try it during the cooldown.
    reason: Reason = "down"  # `reason` and `cause` describe the last failure.
    cause: str = ""

    @property
    def failing(self) -> bool:
        """One failure is not enough if the request itself, or chance, could be its cause."""
        return self.failures > (self.reason in ("slow", "refused", "unusable"))

    def resting(self, now: float) -> bool:
        return now < self.cooldown_until

    def callable(self, now: float) -> bool:
        return now >= min(self.cooldown_until, self.probe_at)


class Runtime(Protocol):
    """The part of `Services` that calling a model needs. `Services` makes the adapters, so it is above."""

    settings: Settings
    model_health: dict[str, ModelHealth]

    @property
    def now(self) -> Callable[[], datetime]: ...

    @property
    def desk(self) -> Desk: ...

    @property
    def redis(self) -> "Redis": ...

    @property
    def generators(self) -> Mapping[str, Generator]: ...


def key(model: str) -> str:
    return f"helpdesk:model:{model}"


def known(services: Runtime, model: str) -> ModelHealth:
    """As this instance last saw it."""
    return services.model_health.get(model) or ModelHealth()


def remember(services: Runtime, model: str, fields: Mapping[str, str]) -> None:
    services.model_health[model] = ModelHealth.model_validate(fields)


async def refresh(services: Runtime, models: Iterable[str]) -> None:
    async def read(model: str) -> None:
        with suppress(RedisDown):
            remember(services, model, await services.redis.command("HGETALL", key(model)))

    await asyncio.gather(*map(read, models))


def resting(services: Runtime, model: str) -> bool:
    held_in_tier_1 = services.settings.ai_tier_mode == "tier1_only"
    return not held_in_tier_1 and known(services, model).resting(services.now().timestamp())


def available(services: Runtime, model: str) -> bool:
    """It is not resting, or a probe is due."""
    return not resting(services, model) or known(services, model).callable(services.now().timestamp())


async def admit(services: Runtime, model: str) -> bool:
    """Whether to call the model now. During a cooldown, one request in each probing interval may."""
    if not resting(services, model):
        return True
    now, seen = services.now().timestamp(), known(services, model)
    return seen.callable(now) and await _change(
        services, model, seen, "probe_at", probe_at=now + _probe_every(services)
    )


async def succeeded(services: Runtime, model: str) -> None:
    now, seen = services.now().timestamp(), known(services, model)
    # Most turns need no round trip to Redis.
    if seen.failures or now - seen.worked_at >= _SUCCESS_NOTED_EVERY:
        fields = {"failures": 0, "failing_since": 0, "cooldown_until": 0, "worked_at": now}
        services.model_health[model] = seen.model_copy(update=fields)
        with suppress(RedisDown):
            await services.redis.command("HSET", key(model), *_words(fields))


async def failed(services: Runtime, model: str, seen: ModelHealth, failure: AIFailure) -> None:
    """Count the failure of a call that began when the model's health was `seen`.

    Calls that began together count once, so one blip is one failure however many members met it.
    """
    log.event("ai_failed", "WARNING", model=model, cause=str(failure))
    if failure.reason is None:
        return
    now, failures = services.now().timestamp(), seen.failures + 1
    cooldown, probe = _rest(services, failures, failure)
    await _change(
        services,
        model,
        seen,
        "failures",
        failures=failures,
        failing_since=seen.failing_since or now,
        failed_at=now,
        cooldown_until=now + cooldown,
        probe_at=now + probe,
        reason=failure.reason,
        cause=str(failure),
    )


def _rest(services: Runtime, failures: int, failure: AIFailure) -> tuple[float, float]:
    """The seconds that the cooldown lasts, and those until its first probe."""
    # What one member sent must not rest a model for everybody, and one slow reply is no outage.
    if not isinstance(failure, Outage) or (failure.reason == "slow" and failures == 1):
        return 0, 0
    times = max(times for least, times in _COOLDOWNS.items() if failures >= least)
    cooldown = times * services.settings.ai_cooldown_base_sec
    if failure.retry_after is None:
        return cooldown, _probe_every(services)
    asked = min(failure.retry_after, _LONGEST_RETRY_AFTER)
    return max(asked, cooldown) if times > 1 else asked, asked


def _probe_every(services: Runtime) -> float:
    return _PROBE_EVERY * services.settings.ai_cooldown_base_sec


async def _change(
    services: Runtime, model: str, seen: ModelHealth, guard: str, **fields: float | str
) -> bool:
    """Set the fields, unless another request has changed the field `guard` since it was `seen`."""
    before, current = getattr(seen, guard), known(services, model)
    if getattr(current, guard) != before:
        return False
    services.model_health[model] = current.model_copy(update=fields)
    try:
        words = [guard, str(before), *_words(fields)]
        return bool(await services.redis.script(_SET_IF_UNCHANGED, [key(model)], words))
    except RedisDown:
        return True


def _words(fields: Mapping[str, float | str]) -> list[str]:
    return [str(word) for pair in fields.items() for word in pair]
