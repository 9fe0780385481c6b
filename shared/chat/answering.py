"""From a question to the best answer that the tier allows."""

import asyncio

from shared import log, search
from shared.ai import tiers
from shared.chat import embedding
from shared.chat.answer import Answer, source_of
from shared.chat.context import Turn
from shared.chat.embedding import Attempt
from shared.chat.gate import Gate, forced_leave
from shared.chat.writing import Writer
from shared.knowledge.article import Scope
from shared.language.detect import language_of
from shared.messages import Tier
from shared.search import Found, Query
from shared.services import Services


def embed_early(turn: Turn) -> asyncio.Task[Attempt] | None:
    """Start embedding beside the trip to Redis, unless that trip is likely to make it needless."""
    services = turn.services
    resting = tiers.known(services, "embedding").tier(services.now().timestamp()) > 1
    if forced_leave(turn).get("embedding", "wait" if resting else "call") == "wait":
        return None
    if (turn.entry.asked_lately and turn.cache_keys) or turn.caller.id in services.refused:
        return None
    return asyncio.create_task(embedding.attempt(services, turn.query))


async def answer(turn: Turn, gate: Gate, early: asyncio.Task[Attempt] | None) -> Answer | None:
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

    async def find(query: Query, started: asyncio.Task[Attempt] | None = None) -> Found:
        vectors = None
        if gate.leave["embedding"] != "wait":
            result = await (started or embedding.attempt(turn.services, query))
            vectors = await embedding.settle(turn.services, gate.health["embedding"], result)
        if vectors is None:  # A second search does not wait for it again.
            gate.leave["embedding"] = "wait"
        with log.stage("search"):
            version = turn.entry.knowledge_version
            return await search.search(turn.services, query, turn.scope, vectors, version=version)

    asked = turn.query
    found = await find(asked, early)
    if gate.leave["generation"] == "wait":
        return _quoted(turn, asked, found, gate.tier)

    async def find_again(restated: str) -> Found:
        nonlocal asked, found
        asked = Query(restated, language_of(turn.services.desk, restated))
        found = await find(asked)
        return found

    writer = Writer(turn, gate, find_again)
    written = await writer.answer(found)
    health = gate.health["generation"]
    if writer.responded:
        turn.responded = writer.responded
    elif writer.outage:
        health = await tiers.failed(turn.services, "generation", health, writer.outage)
    return written or _quoted(turn, asked, found, health.tier(turn.services.now().timestamp()))


async def look_up(services: Services, query: Query, scope: Scope) -> Found:
    """The chat's own search, for callers outside a turn."""
    return await search.search(services, query, scope, await embedding.unless_resting(services, query))


def _quoted(turn: Turn, asked: Query, found: Found, tier: Tier) -> Answer:
    answer = Answer(
        classification=turn.intent.classification, tier=3 if tier == 3 else 2, on_topic=found.on_topic
    )
    # Words alone cannot tell "end my life" from "life membership", so bad news is met with no quote.
    only_tells = turn.urgent and "?" not in turn.text
    if found.answerable and found.results and not only_tells:
        quote = search.quote(turn.services.desk, asked, found)
        answer.text, answer.sources = quote.text, [source_of(quote.result, quote.text)]
        answer.quoted = answer.on_topic = True
    if answer.on_topic:
        answer.suggestions = search.suggestions(
            found, turn.language, {source.id for source in answer.sources}
        )
    return answer
