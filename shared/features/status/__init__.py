"""How the desk is doing."""

import asyncio
from collections import defaultdict
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from shared.ai import health as model_health
from shared.ai import tiers
from shared.ai.failures import Reason
from shared.core.errors import DatabaseDown, RedisDown
from shared.core.models import Model, Tier
from shared.core.settings import HostedModel, Role
from shared.features.status import diagnosis
from shared.features.status.troubles import Trouble, broken_channels
from shared.http import runs
from shared.services import Services


class Health(Model):
    status: Literal["ok", "degraded", "down"]
    tier: Tier
    database: bool
    redis: bool
    retired_models: list[str] = Field(description="Model ids that their vendor no longer knows.")


class Failures(Model):
    failures: int = Field(description="In a row.")
    cooldown_until: datetime | None
    cause: str | None


class ModelStatus(Failures):
    id: str
    role: Role
    worked_at: datetime | None = Field(description="To within five minutes.")
    failing: bool


class Cache(Model):
    hits: int
    misses: int
    entries: int


class AIStatus(Health):
    mode: str
    has_key: bool
    models: list[ModelStatus] = Field(description="Each hosted model that the desk is set to use.")
    troubles: list[Trouble] = Field(description="Why models fail, in plain words, with the remedy.")
    generation: Failures = Field(description="Of the writing model that has failed least.")
    embedding: Failures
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
    hosted = [model.id for model in services.settings.hosted_models]
    (tokens, alerts_fail), redis, _ = await asyncio.gather(
        _ask_database(services), _redis_answers(services), model_health.refresh(services, hosted)
    )
    current = 3 if tokens is None else tiers.current(services, tokens)
    failing = _failing(services)
    # With no key, Tier 2 is how the desk is meant to run.
    troubled = failing or alerts_fail or not redis or (current > 1 and services.settings.writing_models)
    return Health(
        status="down" if tokens is None else "degraded" if troubled else "ok",
        tier=current,
        database=tokens is not None,
        redis=redis,
        retired_models=[id for id in failing if model_health.known(services, id).reason == "retired"],
    )


async def ai_status(services: Services) -> AIStatus:
    from shared.knowledge import vectors
    from shared.turn import cache

    try:
        counts = Cache(**dict(zip(Cache.model_fields, await cache.counts(services), strict=True)))
    except RedisDown:
        counts = None
    overall = await health(services)
    models = [_model(services, model) for model in services.settings.hosted_models]
    none = Failures(failures=0, cooldown_until=None, cause=None)
    writing = (model for model in models if model.role != "embedding")
    return AIStatus(
        **dict(overall),
        mode=services.settings.ai_tier_mode,
        has_key=bool(services.settings.writing_models),
        models=models,
        troubles=_troubles(services),
        generation=min(writing, key=lambda model: model.failures, default=none),
        embedding=next((model for model in models if model.role == "embedding"), none),
        cache=counts,
        backlog=await vectors.backlog(services),
        tokens_today=await tokens_today(services),
        token_ceiling=services.desk.limits.tokens_per_day,
        crons=await runs.latest(services),
    )


def _failing(services: Services) -> list[str]:
    """The failing models. If every writing model's last call failed, one failure is enough to count."""
    settings = services.settings
    seen = {model.id: model_health.known(services, model.id) for model in settings.hosted_models}
    none_writes = all(seen[id].failures for id in settings.writing_models)
    return [id for id, state in seen.items() if state.failing or (none_writes and state.failures)]


def _model(services: Services, model: HostedModel) -> ModelStatus:
    seen = model_health.known(services, model.id)
    return ModelStatus(
        id=model.id,
        role=model.role,
        failures=seen.failures,
        cooldown_until=_time(seen.cooldown_until) if model_health.resting(services, model.id) else None,
        cause=seen.cause if seen.failures else None,
        worked_at=_time(seen.worked_at),
        failing=model.id in _failing(services),
    )


def _troubles(services: Services) -> list[Trouble]:
    """Models that fail for one reason, such as their key, are one trouble."""
    alike: dict[tuple[str, Reason], list[HostedModel]] = defaultdict(list)
    for model in services.settings.hosted_models:
        if model.id in _failing(services):
            alike[model.vendor, model_health.known(services, model.id).reason].append(model)
    troubles = []
    for (_, reason), models in alike.items():
        problem, remedy = diagnosis.explain(models, reason)
        last = max(model_health.known(services, model.id).failed_at for model in models)
        troubles.append(Trouble(problem=problem, remedy=remedy, seen_at=_time(last)))
    return troubles


def _time(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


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
