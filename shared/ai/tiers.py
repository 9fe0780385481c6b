"""The tier: whether answers are written or quoted."""

from shared.ai import health
from shared.ai.health import Runtime
from shared.core.models import Tier

_TIER_3_FAILURES = 10


def allowed(services: Runtime, tokens_today: int) -> bool:
    """Whether a hosted model may be called. A desk may have one that embeds, and none that writes."""
    return not services.settings.ai_switched_off and tokens_today < services.desk.limits.tokens_per_day


def forced_tier(services: Runtime, tokens_today: int) -> Tier | None:
    """The lower tier that the settings or the day's token ceiling impose, whatever the models' health."""
    settings = services.settings
    if settings.ai_tier_mode == "tier3_only":
        return 3
    return None if settings.writing_models and allowed(services, tokens_today) else 2


def current(services: Runtime, tokens_today: int) -> Tier:
    """The healthiest model decides, as this instance last saw them."""
    return forced_tier(services, tokens_today) or min(
        _of(services, model) for model in services.settings.writing_models
    )


def _of(services: Runtime, model: str) -> Tier:
    seen = health.known(services, model)
    if health.resting(services, model):
        return 3 if seen.failures >= _TIER_3_FAILURES else 2
    # Refusals start no cooldown, but a model that refuses every call writes no answers.
    return 2 if seen.failing and seen.reason in ("refused", "unusable") else 1
