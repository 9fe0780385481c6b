"""Tells the operator when the desk stays below Tier 1 despite a key."""

import asyncio

from shared import status
from shared.ai import tiers
from shared.ai.failures import AIFailure
from shared.ai.prompt import Prompt
from shared.handover import notify
from shared.services import Services
from shared.upkeep.runs import Counts

_HOURS = 2
_CALL_SECONDS = 10


async def run(services: Services, seconds: float) -> Counts:
    if services.gemini is None or services.settings.gemini_switched_off:
        return {}
    health = await tiers.read(services, "generation")
    failing_for = services.now().timestamp() - health.failing_since if health.failures else 0
    if await status.tokens_today(services) >= services.desk.limits.tokens_per_day:
        key, subject = f"ceiling:{services.today}", "The help desk has reached today's token ceiling"
        advice = "To allow more, raise limits.tokens_per_day in desk.toml. It resets at midnight."
    elif failing_for > _HOURS * 3600 and not await _recovered(services):
        key, subject = f"outage:{health.failing_since}", "The help desk cannot use Gemini"
        advice = (
            f"Gemini has been failing for over {_HOURS} hours ({health.cause}). `helpdesk doctor` says why."
        )
    else:
        return {}
    text = f"Members are getting quoted passages instead of written answers. {advice}"
    return {"operator_told": await notify.tell_operator(services, key, subject, text)}


async def _recovered(services: Services) -> bool:
    """On a quiet desk the last question may have met a blip that is long over."""
    assert services.gemini
    asked = Prompt("Reply with true.", [("user", "Are you there?")], {"type": "boolean"})
    for model in (services.settings.gemini_small_model, services.settings.gemini_large_model):
        try:
            async with asyncio.timeout(_CALL_SECONDS):
                async for _ in services.gemini.write(model, asked, {}):
                    pass
        except (AIFailure, TimeoutError):
            continue
        await tiers.succeeded(services, "generation", model)
        return True
    return False
