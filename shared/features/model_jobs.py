"""Asking a model for something outside a turn, such as a summary or a transcript."""

from typing import Any, TypeVar

from pydantic import ValidationError

from shared.ai.failures import Rejected
from shared.ai.fallback import Fallback, whole
from shared.ai.prompt import Prompt
from shared.core.models import Model
from shared.members import quota
from shared.services import Services

Reply = TypeVar("Reply", bound=Model)


def one_text(name: str) -> dict[str, Any]:
    """The schema of a reply that has only this field."""
    return {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}


async def ask(services: Services, prompt: Prompt, reply: type[Reply], seconds: float) -> Reply:
    """The tokens count towards the day's. Raises `AIFailure`, also for a reply of another shape."""
    async with quota.spending(services) as tokens:
        text = await Fallback(services, tokens, seconds).write(prompt, whole)
    try:
        return reply.model_validate_json(text)
    except ValidationError:
        raise Rejected("the reply does not fit its schema", "unusable") from None
