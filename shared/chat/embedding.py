"""A question's vectors."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from shared import log, search
from shared.ai import tiers
from shared.ai.embedder import Embedding
from shared.ai.failures import AIFailure, Outage, Retired
from shared.search import Query
from shared.services import Services

_EMBEDDING_SHARE = 0.35  # Of the deadline: search can do without vectors, so most is left for writing.

Vectors = list[Embedding] | None


async def embed(services: Services, query: Query) -> Vectors:
    """None when there is no embedder or it failed: search then goes by words alone."""
    embedder, texts = services.embedder, search.texts_to_embed(query)
    if embedder is None:
        return None
    if services.settings.helpdesk_embeddings == "local":  # A model in this process has no outages to track.
        with suppress(AIFailure), log.stage("embed"):
            return await embedder.embed_questions(texts)
        return None
    seen = tiers.known(services, "embedding")
    try:
        with log.stage("embed"):
            async with asyncio.timeout(services.settings.ai_deadline_sec * _EMBEDDING_SHARE):
                vectors = await _twice_if_transient(lambda: embedder.embed_questions(texts))
    except TimeoutError:
        await tiers.failed(services, "embedding", seen, Outage("no reply in time"))
    except Outage as outage:
        if isinstance(outage, Retired):
            await tiers.not_found(services, "embedding", outage.model)
        await tiers.failed(services, "embedding", seen, outage)
    except AIFailure as failure:
        log.event("ai_refused", model=embedder.model, cause=str(failure))
    else:
        if tiers.known(services, "embedding").failures:
            await tiers.succeeded(services, "embedding", embedder.model)
        return vectors
    return None


async def _twice_if_transient(call: Callable[[], Awaitable[list[Embedding]]]) -> list[Embedding]:
    try:
        return await call()
    except Outage as outage:
        if not outage.transient:
            raise
        return await call()
