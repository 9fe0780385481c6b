"""One turn: a member's message in, a saved reply out."""

import asyncio
import textwrap

from shared.conversations import conversations
from shared.conversations.handover import notify
from shared.core import log
from shared.core.errors import DatabaseDown, NotFound, Problem
from shared.core.services import Services
from shared.features import points
from shared.features.civic import attachments
from shared.members import burst
from shared.members.auth import Caller
from shared.text import intent as intents
from shared.text.detect import language_of
from shared.text.intent import Intent
from shared.turn import answering, cache, choices, composing, gate, ledger, outcomes
from shared.turn.answer import Answer
from shared.turn.context import Turn
from shared.turn.gate import Gate
from shared.turn.reply import Question, Reply
from shared.turn.stream import Emit, Stream

_TITLE_CHARACTERS = 40


async def take(
    services: Services,
    caller: Caller,
    question: Question,
    key: str,
    address: str | None = None,
    emit: Emit | None = None,
) -> Reply:
    intent = intents.read(services.desk, question.message)
    language = intent.language or question.language or language_of(services.desk, question.message)
    urgent = intent.classification == "urgent"
    turn = Turn(services, caller, question, key, address, intent, language, Stream(emit), urgent)
    try:
        await _read_pick(turn)
        await ledger.begin(turn)
        try:
            return await _carry_out(turn)
        except Exception:
            if turn.entry.outcome == "begun":
                await ledger.refund(turn)
            raise
    except DatabaseDown:
        return await outcomes.unsaved(turn)
    finally:
        log.note(tokens=turn.tokens)


async def _read_pick(turn: Turn) -> None:
    pick = await choices.picked(turn.services, turn.caller.id, turn.question)
    is_label = pick and pick.choice and pick.choice.label == turn.text
    # A label is the desk's own words and no call for help. Any other urgent text is read as it stands.
    if turn.urgent and not is_label:
        return
    if pick:
        turn.pick, turn.urgent, turn.intent = pick, False, Intent("question", "informational")
    elif turn.question.choice:
        await burst.check(turn.services, turn.caller.id)
        await conversations.language(turn.services, turn.caller.id, turn.question.conversation_id)
        raise Problem(400, "unknown_choice")


async def _carry_out(turn: Turn) -> Reply:
    embedding = await answering.embed_early(turn)
    try:
        passed = await gate.pass_through(turn)
        if passed.too_fast or not passed.reserved:
            turn.services.refused.append(turn.caller.id)
            await ledger.withdraw(turn)
            raise burst.TooFast if passed.too_fast else await outcomes.over_quota(turn)
        if turn.entry.outcome == "over_quota":
            raise await outcomes.over_quota(turn)
        if turn.entry.outcome == "begun" and turn.pick:
            await _save_pick(turn, passed, turn.pick)
        elif turn.entry.outcome == "begun":
            composing.show(turn, Answer())
            # Staff hear of an emergency while the answer is being found, not after.
            alerted, answer = await asyncio.gather(
                _alert_staff(turn), answering.answer(turn, passed, embedding)
            )
            await _save(turn, passed, answer, alerted or await _alert_staff_late(turn))
    finally:
        if embedding:
            embedding.vectors.cancel()
    return outcomes.saved(turn) if turn.entry.reply else await outcomes.with_staff(turn, passed.tier)


async def _alert_staff(turn: Turn) -> bool:
    assert turn.entry.question_id
    return turn.urgent and await notify.urgent(
        turn.services, turn.question.conversation_id, turn.entry.question_id
    )


async def _alert_staff_late(turn: Turn) -> bool:
    """For an emergency that the rules missed and the model saw."""
    if not turn.urgent or turn.intent.classification == "urgent":
        return False
    await ledger.mark_urgent(turn)
    return await _alert_staff(turn)


async def _save(turn: Turn, passed: Gate, answer: Answer | None, alerted: bool) -> None:
    """`answer` is None for small talk and commands."""
    services, note = turn.services, await attachments.settle(turn, answer)
    title = _title(answer.title or turn.text) if answer else None
    said = answer or Answer(tier=passed.tier)
    if note.alone:
        answer, said, body = None, Answer(tier=said.tier), ""
    else:
        body = composing.for_question(turn, answer) if answer else composing.for_small_talk(turn)
    reply = said.model_dump(mode="json") | {
        "language": turn.language,
        "answered": bool(answer.text) if answer and not answer.small_talk else None,
        "suggestions": note.suggestions or said.suggestions,
        "choices": [each.model_dump(mode="json") for each in choices.offer(services.desk, said.choices)],
        "content": composing.paragraphs(
            composing.emergency(turn), body, note.text, outcomes.alert_note(turn, alerted)
        ),
    }
    if turn.urgent:
        reply |= {"classification": "urgent", "suggestions": []}
    log.note(tier=said.tier)
    writes = []
    if answer and turn.cache_keys and not (turn.urgent or turn.approved or passed.cached):
        writes.append(cache.keep(services, turn.cache_keys, answer))
    in_redis = asyncio.gather(*writes)
    try:
        await ledger.finish(turn, reply, title, points.earned(turn, answer))
    except NotFound:  # The member may have been erased meanwhile, and an answer may echo their question.
        await in_redis
        await cache.drop(services, turn.cache_keys or ())
        raise
    finally:
        await in_redis


async def _save_pick(turn: Turn, passed: Gate, pick: choices.Pick) -> None:
    """It calls no model, costs nothing and earns no points: the question has already counted."""
    answer = await choices.answer(turn.services, pick, turn.scope)
    reply = answer.model_dump(mode="json") | {
        "language": turn.language,
        "answered": bool(answer.text),
        "content": composing.for_pick(turn, pick, answer),
        "tier": passed.tier,
        "choice": pick.id,
        "offered_for": str(pick.question_id),
    }
    await ledger.finish(turn, reply, None, 0)


def _title(text: str) -> str:
    line = " ".join(text.split())
    short = textwrap.shorten(line, _TITLE_CHARACTERS, placeholder="…")
    return short if short != "…" else line[: _TITLE_CHARACTERS - 1] + "…"
