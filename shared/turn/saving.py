"""Putting a turn's reply together, and saving it."""

import asyncio
import textwrap

from shared.ai.prompt import Tokens
from shared.core import log
from shared.core.errors import NotFound
from shared.core.models import Tier
from shared.turn import cache, choices, ledger
from shared.turn.answer import Answer
from shared.turn.composing import Composer, paragraphs
from shared.turn.context import Turn
from shared.turn.feature import Features, Outcome
from shared.turn.gate import Gate

_TITLE_CHARACTERS = 40


async def reply(
    turn: Turn,
    gate: Gate,
    features: Features,
    outcome: Outcome,
    ready: Answer | None,
    tokens: Tokens,
    *,
    alerted: bool,
) -> Turn:
    """Save the reply in Postgres, and meanwhile in the cache if it would suit anybody."""
    services, answer = turn.services, outcome.answer
    row = _as_row(turn, outcome, ready, answer.tier if answer else gate.tier, alerted=alerted)
    log.note(tier=row["tier"])
    title = _title(answer.title or turn.text) if answer else None
    saves = {
        each.name: {"function": each.sql_save, "value": outcome.to_save.get(each.name)}
        for each in features
        if each.sql_save
    }
    writes = []
    if answer and turn.cache_keys and not (outcome.urgent or outcome.note_only or ready or gate.cached):
        writes.append(cache.keep(services, turn.cache_keys, answer))
    in_redis = asyncio.gather(*writes)
    try:
        return await ledger.finish(turn, row, tokens, title=title, free=outcome.free, saves=saves)
    except NotFound:  # The member may have been erased meanwhile, and an answer may echo their question.
        await in_redis
        await cache.drop(services, turn.cache_keys or ())
        raise
    finally:
        await in_redis


async def pick(turn: Turn, pick: choices.Pick, tier: Tier) -> Turn:
    """It calls no model, costs nothing and is not shown to features: the question has already counted."""
    answer = await choices.answer(turn.services, pick, turn.scope)
    row = answer.model_dump(mode="json") | {
        "language": turn.language,
        "answered": bool(answer.text),
        "content": Composer(turn.services, turn.language).for_pick(pick, answer),
        "tier": tier,
        "choice": pick.id,
        "offered_for": str(pick.question_id),
    }
    return await ledger.finish(turn, row, {})


def _as_row(
    turn: Turn, outcome: Outcome, ready: Answer | None, tier: Tier, *, alerted: bool
) -> dict[str, object]:
    composer = Composer(turn.services, turn.language, outcome.urgent)
    answer = None if outcome.note_only else outcome.answer
    body = "" if outcome.note_only else composer.body(turn, answer, ready)
    said = answer or Answer(tier=tier)
    row = said.model_dump(mode="json") | {
        "language": turn.language,
        "answered": said.answered if answer else None,
        "suggestions": outcome.suggestions or said.suggestions,
        "choices": [each.model_dump(mode="json") for each in choices.offer(turn.services.desk, said.choices)],
        "content": paragraphs(composer.emergency(), body, outcome.note, composer.alert_note(alerted)),
    }
    return row | {"classification": "urgent", "suggestions": []} if outcome.urgent else row


def _title(text: str) -> str:
    line = " ".join(text.split())
    short = textwrap.shorten(line, _TITLE_CHARACTERS, placeholder="…")
    return short if short != "…" else line[: _TITLE_CHARACTERS - 1] + "…"
