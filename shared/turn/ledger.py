"""The record of turns in Postgres, which makes a retry safe and counts the quota."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal, TypeVar

from psycopg.types.json import Jsonb

from shared.ai import prompt
from shared.conversations import contacts
from shared.core import log
from shared.core.desk import Desk
from shared.core.errors import DatabaseDown, NotFound, Problem
from shared.members import burst, edits, members, quota
from shared.services import Services
from shared.text.detect import clear_language_of
from shared.turn import feature
from shared.turn.channel import Origin
from shared.turn.context import LedgerEntry, Turn
from shared.turn.feature import Features
from shared.turn.incoming import Incoming, ParsedMessage

LEASE_SECONDS = 30
# A retry waits this long for the first attempt, and then assumes that its process died.
_PATIENCE_SECONDS = 6
_POLL_SECONDS = 0.1
_WATCH_SECONDS = 0.5

T = TypeVar("T")

_KINDS = {"question": "question", "person": "person", "language": "command"}

_BEGIN = f"select helpdesk.begin_turn({members.ADMIT}, %(request)s, %(today)s, %(now)s)"
_FINISHED = "select finished from helpdesk.turns where id = %s"
_FINISH = "select helpdesk.finish_turn(%(turn)s, %(result)s, %(today)s, %(now)s)"


async def begin(
    services: Services, origin: Origin, incoming: Incoming, message: ParsedMessage, features: Features
) -> Turn:
    """Save the message, and charge it if it is a question. A retry of a running turn waits for that turn."""
    kind = kind_of(services.desk, message, features)
    language, language_by = _language(services.desk, incoming, message, kind)
    request = {
        "conversation_id": str(origin.conversation_id),
        "address": origin.address,
        "key": incoming.key,
        "text": message.text,
        "digest": message.digest,
        "classification": message.intent.classification,
        "kind": kind,
        "language": language,
        "language_by": language_by,
        "limits": quota.limits(services.desk),
        "loaders": feature.loaders(features),
        "lease_seconds": LEASE_SECONDS,
        "patience_seconds": _PATIENCE_SECONDS,
        "cache_seconds": services.settings.ai_cache_ttl_sec,
    }
    turn = await _begin(services, origin, message, request)
    if turn.entry.status == "running":
        await burst.check(services, origin.caller.id)
    while turn.entry.status == "running":
        await asyncio.sleep(_POLL_SECONDS)
        turn = await _begin(services, origin, message, request)
    # Two choices can have one label, so the same text does not show that this is the same message.
    if (
        incoming.choice
        and message.pick
        and turn.entry.reply
        and turn.entry.reply["choice"] != message.pick.id
    ):
        raise Problem(409, "key_reused")
    return turn


async def finish(
    turn: Turn,
    reply: Mapping[str, object],
    tokens: prompt.Tokens,
    *,
    title: str | None = None,
    free: bool = False,
    saves: Mapping[str, object] | None = None,
) -> Turn:
    """Save the reply, unless staff took over or another attempt finished first. Returns the new state."""
    services, entry = turn.services, turn.entry
    result = {
        "reply": reply,
        "title": title,
        "free": free,
        "saves": saves or {},
        "tokens": tokens,
        "token_total": prompt.total(tokens),
        "milliseconds": round(turn.seconds * 1000),
    }
    with log.stage("save"):
        saved = await services.db.value(
            _FINISH,
            {"turn": entry.turn_id, "result": Jsonb(result), "today": services.today, "now": services.now()},
        )
    if saved["status"] == "not_found":
        raise NotFound(turn.say("errors.not_found"))  # No conversation is left to tell the language.
    saved["states"] = entry.states | saved["states"]
    return replace(turn, entry=entry.model_copy(update=saved))


async def unless_finished(turn: Turn, work: Coroutine[Any, Any, T]) -> T | None:
    """None if an earlier attempt, which this one took over, was only slow and has finished meanwhile."""
    if turn.entry.fresh:
        return await work
    working = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([working], timeout=_WATCH_SECONDS))[0]:
            with suppress(DatabaseDown):
                if await turn.services.db.value(_FINISHED, (turn.entry.turn_id,)):
                    return None
        return working.result()
    finally:
        working.cancel()


@asynccontextmanager
async def refund_on_error(turn: Turn) -> AsyncIterator[None]:
    """End the lease at once if the block fails. If Postgres is down, the lease runs out by itself."""
    try:
        yield
    except Exception:
        if turn.entry.status == "begun":
            with suppress(DatabaseDown):
                await turn.services.db.run(
                    "update helpdesk.turns set lease_until = started_at where id = %s and not finished",
                    (turn.entry.turn_id,),
                )
        raise


async def withdraw(turn: Turn) -> None:
    """Take back a message that turned out to be over the burst limit."""
    if turn.entry.fresh:
        await turn.services.db.run(
            """with turn as (
                   delete from helpdesk.turns where id = %s and helpdesk.lock_conversation(%s)
                   returning question_id),
               message as (
                   delete from helpdesk.messages where id = (select question_id from turn)
                   returning conversation_id)
               update helpdesk.conversations set message_count = message_count - 1
               where id = (select conversation_id from message)""",
            (turn.entry.turn_id, turn.conversation_id),
        )


async def urgent_this_minute(turn: Turn) -> int:
    count: int = await turn.services.db.value(
        """select count(*) from helpdesk.turns t join helpdesk.messages m on m.id = t.question_id
           where t.member_id = %s and t.day = %s and t.started_at > %s and m.classification = 'urgent'""",
        (turn.entry.member.id, turn.services.today, turn.services.now() - timedelta(minutes=1)),
    )
    return count


async def mark_urgent(turn: Turn) -> None:
    await turn.services.db.run(
        """update helpdesk.messages set classification = 'urgent'
           where id = %s and helpdesk.lock_conversation(conversation_id)""",
        (turn.entry.question_id,),
    )


def kind_of(desk: Desk, message: ParsedMessage, features: Features) -> str:
    if message.pick:
        return "command"
    claimed = next(filter(None, (each.kind(desk, message) for each in features)), None)
    return claimed or _KINDS.get(message.intent.kind, "small_talk")


def _language(
    desk: Desk, incoming: Incoming, message: ParsedMessage, kind: str
) -> tuple[str | None, Literal["asking", "switch", "writing"]]:
    """The language that this message calls for, if any, and how it does so."""
    if message.intent.language:
        return message.intent.language, "asking"
    if incoming.language:
        return incoming.language, "switch"
    written = None if message.pick else clear_language_of(desk, message.text)
    # Speakers of any language say "Ok, thank you" in English.
    borrowed = written == "en" and kind == "small_talk"
    return None if borrowed else written, "writing"


async def _begin(services: Services, origin: Origin, message: ParsedMessage, request: dict[str, Any]) -> Turn:
    started = time.monotonic()
    with log.stage("ledger"):
        entry = await services.db.value(
            _BEGIN, {**members.admit_parameters(services, origin.caller), "request": Jsonb(request)}
        )
    if entry["status"] in ("not_found", "key_reused"):
        if origin.caller.session:  # One that has ended finds no conversation, and this raises its 401.
            await members.admit(services, origin.caller)
        await burst.check(services, origin.caller.id)
        raise NotFound if entry["status"] == "not_found" else Problem(409, "key_reused")
    contacts.remember(services, entry["contacts"])
    edits.remember(services, entry["edits"])
    return Turn(services, origin.conversation_id, message, LedgerEntry(**entry), started)
