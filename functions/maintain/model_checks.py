"""Tries failing models again, and tells the operator of a failure that lasts."""

import asyncio

from shared.ai import health
from shared.ai.failures import AIFailure
from shared.conversations.handover import notify
from shared.core.settings import HostedModel
from shared.features import status
from shared.features.status import diagnosis
from shared.http.runs import Counts
from shared.services import Services

_HOURS = 2
_QUIET_SECONDS = 240
_QUOTED = "Members are getting quoted passages instead of written answers."


async def run(services: Services, seconds: float) -> Counts:
    models = services.settings.hosted_models
    if not models or services.settings.ai_switched_off:
        return {}
    if await status.tokens_today(services) >= services.desk.limits.tokens_per_day:
        key, subject = f"ceiling:{services.today}", "The help desk has reached today's token ceiling"
        text = f"{_QUOTED} To allow more, raise limits.tokens_per_day in desk.toml. It resets at midnight."
        return {"operator_told": await notify.tell_operator(services, key, subject, text)}
    await health.refresh(services, [model.id for model in models])
    await asyncio.gather(*(_try_again(services, model) for model in models))
    long_ago = services.now().timestamp() - _HOURS * 3600
    lasting = [model for model in models if 0 < health.known(services, model.id).failing_since < long_ago]
    return {"operator_told": await _tell(services, lasting)} if lasting else {}


def any_failing(services: Services) -> bool:
    models = [] if services.settings.ai_switched_off else services.settings.hosted_models
    return any(health.known(services, model.id).failures for model in models)


async def _try_again(services: Services, model: HostedModel) -> None:
    """On a quiet desk, the last question may have met a blip that is long over."""
    seen, now = health.known(services, model.id), services.now().timestamp()
    if seen.failures and now - seen.failed_at > _QUIET_SECONDS and seen.callable(now):
        try:
            await diagnosis.try_out(services, model)
        except AIFailure as failure:
            await health.failed(services, model.id, seen, failure)
        else:
            await health.succeeded(services, model.id)


async def _tell(services: Services, failing: list[HostedModel]) -> bool:
    states = {model: health.known(services, model.id) for model in failing}
    none_writes = set(services.settings.writing_models.values()) <= set(failing)
    names = dict.fromkeys(model.vendor if none_writes else model.id for model in failing)
    lines = [
        f"{model.id} has been failing for over {_HOURS} hours ({state.cause}). "
        + " ".join(diagnosis.explain([model], state.reason))
        for model, state in states.items()
    ]
    return await notify.tell_operator(
        services,
        f"outage:{min(state.failing_since for state in states.values())}:{none_writes}",
        f"The help desk cannot use {' or '.join(names)}",
        "\n\n".join([_QUOTED, *lines] if none_writes else lines),
    )
