"""A model's failure and its remedy, in words for a volunteer, and a call that shows whether it persists."""

from collections.abc import Sequence

from shared.ai import timeouts
from shared.ai.failures import Reason
from shared.ai.fallback import whole
from shared.ai.prompt import Prompt
from shared.core.settings import HostedModel
from shared.services import Services

_PROBLEMS: dict[Reason, tuple[str, str]] = {
    "key": ("{vendor} does not accept the desk's key.", "Make a new key with {vendor}, and set {key} to it."),
    "credit": (
        "The {vendor} account has no credit, or billing is switched off.",
        "Add credit or a way to pay to the account that {key} belongs to.",
    ),
    "limit": (
        "The desk has used all that the {vendor} account allows for now.",
        "It comes back by itself. If this happens often, raise the account's limits with {vendor}.",
    ),
    "retired": ("{vendor} no longer has {model}.", "Set {setting} to a model that {vendor} offers now."),
    "down": (
        "{vendor} is overloaded or cannot be reached.",
        "This usually passes, and the desk tries again by itself. If it lasts, see {vendor}'s status page.",
    ),
    "slow": (
        "{vendor} is taking too long to reply.",
        "This usually passes. If it lasts, raise AI_DEADLINE_SEC or set {setting} to a faster model.",
    ),
    "refused": (
        "{vendor} refuses what the desk sends it.",
        "It may have replaced a model with one that has other rules. Check {settings}.",
    ),
    "unusable": ("{vendor}'s replies are cut short or cannot be read.", "Check {settings}."),
}

_GREETING = Prompt(
    "Reply with a one-word greeting.",
    [("user", "Hello")],
    {"type": "object", "properties": {"response": {"type": "string"}}, "required": ["response"]},
)


def explain(models: Sequence[HostedModel], reason: Reason) -> tuple[str, str]:
    """What is wrong with these models of one vendor, and what to do."""
    chosen_by = [model.setting for model in models]
    names = {
        "vendor": models[0].vendor,
        "key": models[0].key_setting,
        "model": " or ".join(model.id for model in models),
        "setting": " and ".join(chosen_by),
        "settings": ", ".join(
            [*dict.fromkeys(name for model in models for name in model.other_settings), *chosen_by]
        ),
    }
    problem, remedy = _PROBLEMS[reason]
    if (address := models[0].address_setting) and reason in ("down", "retired"):
        problem = "{vendor} does not offer {model}." if reason == "retired" else problem
        remedy = f"See that its server is running. Check {address} (most end in /v1) and {{setting}}."
    return problem.format_map(names), remedy.format_map(names)


async def try_out(services: Services, model: HostedModel) -> None:
    """Make a small call under the usual deadline, resting or not. Raises `AIFailure`, and records nothing."""
    seconds = services.settings.ai_deadline_sec
    if model.role == "embedding":
        assert services.embedder
        await timeouts.at_most(seconds, services.embedder.embed_questions(["Hello"]))
    else:
        await timeouts.at_most(seconds, whole(services.generators[model.id].write(model.id, _GREETING, {})))
