"""How the desk is doing."""

import asyncio
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from shared.ai import tiers
from shared.errors import DatabaseDown, RedisDown
from shared.messages import Tier
from shared.models import Model
from shared.services import Services
from shared.upkeep import runs


class Health(Model):
    status: Literal["ok", "degraded", "down"]
    tier: Tier
    database: bool
    redis: bool
    retired_models: list[str] = Field(description="Model ids that Gemini no longer knows.")


class Half(Model):
    failures: int = Field(description="In a row.")
    cooldown_until: datetime | None
    cause: str | None


class Cache(Model):
    hits: int
    misses: int
    entries: int


class AIStatus(Health):
    mode: str
    has_key: bool
    generation: Half
    embedding: Half
    cache: Cache | None = Field(description="Null while Redis is down.")
    backlog: int = Field(description="Passages that wait for a vector.")
    tokens_today: int
    token_ceiling: int
    crons: list[runs.Run]


async def tokens_today(services: Services) -> int:
    used: int = await services.db.value(
        "select coalesce(max(tokens), 0) from helpdesk.token_use where day = %s", (services.today,)
    )
    return used


async def tier(services: Services) -> Tier:
    return (await health(services)).tier


async def health(services: Services) -> Health:
    tokens, redis, generation, embedding = await asyncio.gather(
        _tokens_unless_down(services),
        _redis_answers(services),
        tiers.read(services, "generation"),
        tiers.read(services, "embedding"),
    )
    now, settings = services.now().timestamp(), services.settings
    current = 3 if tokens is None else tiers.forced_tier(services, tokens) or generation.tier(now)
    in_use = (settings.gemini_small_model, settings.gemini_large_model, settings.gemini_embedding_model)
    retired = [model for model in generation.retired(now) + embedding.retired(now) if model in in_use]
    # With no key, Tier 2 is how the desk is meant to run.
    troubled = retired or not redis or embedding.tier(now) > 1 or (current > 1 and settings.gemini_api_key)
    return Health(
        status="down" if tokens is None else "degraded" if troubled else "ok",
        tier=current,
        database=tokens is not None,
        redis=redis,
        retired_models=retired,
    )


async def ai_status(services: Services) -> AIStatus:
    from shared.chat import cache
    from shared.knowledge import vectors

    try:
        counts = Cache(**dict(zip(Cache.model_fields, await cache.counts(services), strict=True)))
    except RedisDown:
        counts = None
    return AIStatus(
        **dict(await health(services)),
        mode=services.settings.ai_tier_mode,
        has_key=bool(services.settings.gemini_api_key),
        generation=_half(services, "generation"),
        embedding=_half(services, "embedding"),
        cache=counts,
        backlog=await vectors.backlog(services),
        tokens_today=await tokens_today(services),
        token_ceiling=services.desk.limits.tokens_per_day,
        crons=await runs.latest(services),
    )


def _half(services: Services, half: tiers.Half) -> Half:
    known = tiers.known(services, half)
    resting = known.tier(services.now().timestamp()) > 1
    until = datetime.fromtimestamp(known.cooldown_until, UTC) if resting else None
    return Half(failures=known.failures, cooldown_until=until, cause=known.cause or None)


async def _tokens_unless_down(services: Services) -> int | None:
    try:
        return await tokens_today(services)
    except DatabaseDown:
        return None


async def _redis_answers(services: Services) -> bool:
    try:
        return bool(await services.redis.command("PING"))
    except RedisDown:
        return False
