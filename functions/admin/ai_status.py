"""What the Status screen shows of the models, the cache and the scheduled work."""

from collections import defaultdict
from datetime import UTC, datetime

from pydantic import Field

from shared.ai import health as model_health
from shared.ai.failures import Reason
from shared.core.errors import RedisDown
from shared.core.models import Model
from shared.core.settings import HostedModel, Role
from shared.features.status import Health, diagnosis, failing_models, health, tokens_today
from shared.features.status.troubles import Trouble
from shared.http import runs
from shared.knowledge import vectors
from shared.services import Services
from shared.turn import cache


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


async def ai_status(services: Services) -> AIStatus:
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


def _model(services: Services, model: HostedModel) -> ModelStatus:
    seen = model_health.known(services, model.id)
    return ModelStatus(
        id=model.id,
        role=model.role,
        failures=seen.failures,
        cooldown_until=_time(seen.cooldown_until) if model_health.resting(services, model.id) else None,
        cause=seen.cause if seen.failures else None,
        worked_at=_time(seen.worked_at),
        failing=model.id in failing_models(services),
    )


def _troubles(services: Services) -> list[Trouble]:
    """Models that fail for one reason, such as their key, are one trouble."""
    alike: dict[tuple[str, Reason], list[HostedModel]] = defaultdict(list)
    for model in services.settings.hosted_models:
        if model.id in failing_models(services):
            alike[model.vendor, model_health.known(services, model.id).reason].append(model)
    troubles = []
    for (_, reason), models in alike.items():
        problem, remedy = diagnosis.explain(models, reason)
        last = max(model_health.known(services, model.id).failed_at for model in models)
        troubles.append(Trouble(problem=problem, remedy=remedy, seen_at=_time(last)))
    return troubles


def _time(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
