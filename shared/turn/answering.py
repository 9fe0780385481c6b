"""From a question to the best answer that the tier allows."""

import asyncio
from dataclasses import dataclass, replace

from shared import search
from shared.ai import tiers
from shared.conversations.messages import Tier
from shared.core import log
from shared.core.services import Services
from shared.knowledge.article import Scope
from shared.search import Found, Query, Request
from shared.text import intent
from shared.text.detect import language_of
from shared.turn import embedding
from shared.turn.answer import Answer, Quotation
from shared.turn.context import Turn
from shared.turn.embedding import Attempt
from shared.turn.gate import Gate, ai_allowed, needs_search
from shared.turn.writing import Writer


@dataclass(frozen=True)
class Started:
    request: Request
    vectors: asyncio.Task[Attempt]


async def embed_early(turn: Turn) -> Started | None:
    """Start embedding beside the trip to Redis, unless that trip is likely to make it needless."""
    services = turn.services
    if not (needs_search(turn) and embedding.wanted(services, ai_allowed=ai_allowed(turn))):
        return None
    if (turn.entry.asked_lately and turn.cache_keys) or turn.caller.id in services.refused:
        return None
    request = await search.prepare(services, turn.query, turn.scope, turn.entry.knowledge_version)
    return Started(request, asyncio.create_task(embedding.attempt(services, request.to_embed)))


async def answer(turn: Turn, gate: Gate, early: Started | None) -> Answer | None:
    """None when the message is no question for the documents."""
    if turn.entry.kind != "question":
        return None
    if turn.approved:
        approved = turn.approved
        return Answer(
            text=approved.content,
            sources=[approved.source],
            classification=turn.intent.classification,
            tier=gate.tier,
        )
    if gate.cached:
        log.note(cached=True)
        return gate.cached.model_copy(update={"tier": gate.tier})

    may_embed = ai_allowed(turn)

    async def find(query: Query, started: Started | None = None) -> Found:
        nonlocal may_embed
        services, version = turn.services, turn.entry.knowledge_version
        request = started.request if started else await search.prepare(services, query, turn.scope, version)
        attempt = started.vectors if started else None
        vectors = await embedding.vectors(services, request.to_embed, attempt, ai_allowed=may_embed)
        may_embed &= vectors is not None  # A second search does not wait for a model that just failed.
        with log.stage("search"):
            return await search.search(services, request, vectors)

    first = found = await find(turn.query, early)
    if not gate.can_write:
        return _quoted(turn, found, gate.tier)

    async def find_again(restated: str) -> Found:
        nonlocal found
        found = await find(Query(restated, language_of(turn.services.desk, restated)))
        return found

    written = await Writer(turn, find_again).answer(found)
    if written is None:
        return _quoted(turn, found, tiers.current(turn.services, turn.entry.tokens_today))
    if written.text or written.small_talk or turn.urgent:
        return written
    return written.offering(found.choices or first.choices)


async def look_up(services: Services, query: Query, scope: Scope) -> Found:
    """The chat's own search, for callers outside a turn."""
    request = await search.prepare(services, query, scope)
    return await search.search(services, request, await embedding.unless_resting(services, request.to_embed))


def from_search(found: Found, language: str) -> Answer:
    """The answer when search is sure, choices when it is not, and neither when nothing is near."""
    answer = Answer(on_topic=found.on_topic)
    if found.answer:
        answer = answer.quoting([*map(Quotation.of, found.answer)])
    if answer.on_topic:
        answer.suggestions = search.suggestions(found, language, {source.id for source in answer.sources})
    return answer if found.answer else answer.offering(found.choices)


def _quoted(turn: Turn, found: Found, tier: Tier) -> Answer:
    if turn.urgent and not intent.seeks_an_answer(turn.services.desk, turn.text):
        found = replace(found, answer=[], choices=[])
    elif turn.urgent and found.answerable and not found.answer:
        found = replace(found, answer=found.choices[:1])  # Somebody in trouble is not asked to choose first.
    answer = from_search(found, turn.language)
    answer.classification, answer.tier = turn.intent.classification, 3 if tier == 3 else 2
    return answer
