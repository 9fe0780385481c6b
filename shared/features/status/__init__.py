"""How the desk is doing."""

import asyncio
from typing import Literal

from pydantic import Field

from shared.ai import health as model_health
from shared.ai import tiers
from shared.core.errors import DatabaseDown, RedisDown
from shared.core.models import Model, Tier
from shared.features.status.troubles import broken_channels
from shared.services import Services


class Health(Model):
    status: Literal["ok", "degraded", "down"]
    tier: Tier
    database: bool
    redis: bool
    retired_models: list[str] = Field(description="Model ids that their vendor no longer knows.")


async def tokens_today(services: Services) -> int:
    used: int = await services.db.value(
        "select coalesce(max(tokens), 0) from helpdesk.token_use where day = %s", (services.today,)
    )
    return used


async def tier(services: Services) -> Tier:
    return (await health(services)).tier


async def health(services: Services) -> Health:
    hosted = [model.id for model in services.settings.hosted_models]
    (tokens, alerts_fail), redis, _ = await asyncio.gather(
        _ask_database(services), _redis_answers(services), model_health.refresh(services, hosted)
    )
    current = 3 if tokens is None else tiers.current(services, tokens)
    failing = failing_models(services)
    # With no key, Tier 2 is how the desk is meant to run.
    troubled = failing or alerts_fail or not redis or (current > 1 and services.settings.writing_models)
    return Health(
        status="down" if tokens is None else "degraded" if troubled else "ok",
        tier=current,
        database=tokens is not None,
        redis=redis,
        retired_models=[id for id in failing if model_health.known(services, id).reason == "retired"],
    )


def failing_models(services: Services) -> list[str]:
    """The failing models. If every writing model's last call failed, one failure is enough to count."""
    settings = services.settings
    seen = {model.id: model_health.known(services, model.id) for model in settings.hosted_models}
    none_writes = all(seen[id].failures for id in settings.writing_models)
    return [id for id, state in seen.items() if state.failing or (none_writes and state.failures)]


async def _ask_database(services: Services) -> tuple[int | None, bool]:
    """The tokens used today, or None when it is down, and whether a channel for alerts is failing."""
    try:
        return await tokens_today(services), bool(await broken_channels(services))
    except DatabaseDown:
        return None, False


async def _redis_answers(services: Services) -> bool:
    try:
        return bool(await services.redis.command("PING"))
    except RedisDown:
        return False
