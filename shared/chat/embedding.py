"""A question's vectors."""

import asyncio

from shared import log, search
from shared.ai import tiers
from shared.ai.embedder import Embedding
from shared.ai.failures import AIFailure, Outage, Retired
from shared.search import Query
from shared.services import Services

_DEADLINE_SHARE = 0.35  # Search can do without vectors, so most of the time is left for writing.

Attempt = list[Embedding] | AIFailure | None


async def attempt(services: Services, query: Query) -> Attempt:
    """Touches no state, so that it can run while the state is being read. Give the result to `settle`."""
    embedder, texts = services.embedder, search.texts_to_embed(services.desk, query)
    if embedder is None:
        return None
    seconds = services.settings.ai_deadline_sec * _DEADLINE_SHARE if _by_gemini(services) else None
    try:
        with log.stage("embed"):
            async with asyncio.timeout(seconds):
                try:
                    return await embedder.embed_questions(texts)
                except Outage as outage:
                    if not outage.transient:
                        raise
                return await embedder.embed_questions(texts)
    except TimeoutError:
        return Outage("no reply in time")
    except AIFailure as failure:
        return failure


async def settle(services: Services, seen: tiers.Health, result: Attempt) -> list[Embedding] | None:
    """Record how an attempt went. None means that search goes by words alone."""
    if _by_gemini(services):
        if isinstance(result, Retired):
            await tiers.not_found(services, "embedding", result.model)
        if isinstance(result, Outage):
            await tiers.failed(services, "embedding", seen, result)
        elif isinstance(result, list) and seen.failures:
            await tiers.succeeded(services, "embedding", services.settings.gemini_embedding_model)
    return result if isinstance(result, list) else None


async def unless_resting(services: Services, query: Query) -> list[Embedding] | None:
    """For callers outside a turn."""
    seen = tiers.Health()
    if _by_gemini(services):
        seen = await tiers.read(services, "embedding")
        if (tiers.forced_tier(services, 0) or seen.tier(services.now().timestamp())) > 1:
            return None
    return await settle(services, seen, await attempt(services, query))


def _by_gemini(services: Services) -> bool:
    """A model in this process has no outages to track."""
    return services.settings.helpdesk_embeddings == "gemini" and bool(services.settings.gemini_api_key)
