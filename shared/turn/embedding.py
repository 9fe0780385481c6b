"""A question's vectors."""

from collections.abc import Awaitable

from shared.ai import health, timeouts
from shared.ai.embedder import Embedder, Embedding
from shared.ai.failures import AIFailure, Outage
from shared.core import log
from shared.services import Services

_DEADLINE_SHARE = 0.35  # Search can do without vectors, so they are not waited for as long as an answer.

Attempt = list[Embedding] | AIFailure | None


def wanted(services: Services, *, ai_allowed: bool) -> bool:
    """Whether an attempt is worth starting. A model in this process costs nothing and has no outages."""
    hosted = services.settings.embedding_model
    return hosted is None or (ai_allowed and not health.resting(services, hosted.id))


async def attempt(services: Services, texts: list[str]) -> Attempt:
    """Touches no state, so that it can run while the model's health is being read."""
    if (embedder := services.embedder) is None:
        return None
    embedding = _with_retry(embedder, texts)
    try:
        with log.stage("embed"):
            if services.settings.embedding_model is None:
                return await embedding
            return await timeouts.at_most(services.settings.ai_deadline_sec * _DEADLINE_SHARE, embedding)
    except AIFailure as failure:
        return failure


async def vectors(
    services: Services, texts: list[str], started: Awaitable[Attempt] | None = None, *, ai_allowed: bool
) -> list[Embedding] | None:
    """Make or finish an attempt, and record how it went. None means that search goes by words alone."""
    hosted = services.settings.embedding_model
    if hosted and not (ai_allowed and await health.admit(services, hosted.id)):
        return None
    seen = hosted and health.known(services, hosted.id)
    result = await (started or attempt(services, texts))
    if hosted and seen:
        if isinstance(result, AIFailure):
            await health.failed(services, hosted.id, seen, result)
        else:
            await health.succeeded(services, hosted.id)
    return result if isinstance(result, list) else None


async def unless_resting(services: Services, texts: list[str]) -> list[Embedding] | None:
    """For callers outside a turn."""
    if hosted := services.settings.embedding_model:
        await health.refresh(services, [hosted.id])
    return await vectors(services, texts, ai_allowed=not services.settings.ai_switched_off)


async def _with_retry(embedder: Embedder, texts: list[str]) -> list[Embedding]:
    try:
        return await embedder.embed_questions(texts)
    except Outage as outage:
        if not outage.transient:
            raise
    return await embedder.embed_questions(texts)
