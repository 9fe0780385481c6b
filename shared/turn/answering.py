"""From a question to the best answer that the tier allows."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from shared import search
from shared.ai import tiers
from shared.ai.prompt import Tokens
from shared.core import log
from shared.core.models import Classification, Tier
from shared.members.scope import Scope
from shared.search import Found, Query, Request
from shared.services import Services
from shared.text import intent
from shared.text.detect import language_of
from shared.turn import embedding, feature
from shared.turn.answer import Answer, ModelReply, Quotation
from shared.turn.context import Turn
from shared.turn.embedding import Attempt
from shared.turn.feature import Features
from shared.turn.gate import Gate, ai_allowed
from shared.turn.writing import Writer


@dataclass(frozen=True)
class EarlyEmbedding:
    request: Request
    vectors: asyncio.Task[Attempt]


def needs_search(turn: Turn, ready: Answer | None) -> bool:
    return turn.entry.status == "begun" and turn.entry.kind == "question" and ready is None


@asynccontextmanager
async def embed_early(turn: Turn, ready: Answer | None) -> AsyncIterator[EarlyEmbedding | None]:
    """Start embedding beside the trip to Redis, unless that trip is likely to make it needless."""
    services = turn.services
    wanted = needs_search(turn, ready) and embedding.wanted(services, ai_allowed=ai_allowed(turn))
    if (
        not wanted
        or (turn.entry.asked_lately and turn.cache_keys)
        or turn.entry.member.id in services.refused
    ):
        yield None
        return
    request = await search.prepare(services, turn.query, turn.scope, turn.entry.knowledge_version)
    vectors = asyncio.create_task(embedding.attempt(services, request.to_embed))
    try:
        yield EarlyEmbedding(request, vectors)
    finally:
        vectors.cancel()


async def answer(
    turn: Turn,
    gate: Gate,
    features: Features,
    ready: Answer | None,
    tokens: Tokens,
    early: EarlyEmbedding | None = None,
    show: Callable[[Answer], None] = lambda so_far: None,
) -> tuple[Answer | None, ModelReply | None]:
    """The answer, or None if the message is no question for the documents, and the model's reply if any."""
    if turn.entry.kind != "question":
        return None, None
    if ready:
        classification = turn.message.intent.classification
        return ready.model_copy(update={"tier": gate.tier, "classification": classification}), None
    if gate.cached:
        log.note(cached=True)
        return gate.cached.model_copy(update={"tier": gate.tier}), None

    may_embed = ai_allowed(turn)

    async def find(query: Query, started: EarlyEmbedding | None = None) -> Found:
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
        return _quoted(turn, found, gate.tier, turn.message.intent.classification), None

    async def find_again(restated: str) -> Found:
        nonlocal found
        found = await find(Query(restated, language_of(turn.services.desk, restated)))
        return found

    writer = Writer(turn, await feature.prompt_part(features, turn), tokens, find_again, show)
    written, reply = await writer.answer(found)
    urgent = turn.message.is_urgent(writer.classification)
    if written is None:
        tier = tiers.current(turn.services, turn.entry.tokens_today)
        return _quoted(turn, found, tier, "urgent" if urgent else turn.message.intent.classification), None
    if urgent:
        return written.model_copy(update={"classification": "urgent"}), reply
    if written.text or written.small_talk:
        return written, reply
    return written.offering(found.choices or first.choices), reply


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


def _quoted(turn: Turn, found: Found, tier: Tier, classification: Classification) -> Answer:
    urgent = classification == "urgent"
    if urgent and not intent.seeks_an_answer(turn.services.desk, turn.text):
        found = replace(found, answer=[], choices=[])
    elif urgent and found.answerable and not found.answer:
        found = replace(found, answer=found.choices[:1])  # Somebody in trouble is not asked to choose first.
    answer = from_search(found, turn.language)
    answer.classification, answer.tier = classification, 3 if tier == 3 else 2
    return answer
