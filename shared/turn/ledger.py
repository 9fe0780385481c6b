"""The record of turns in Postgres, which makes a retry safe and has the last word on the quota."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

from psycopg.types.json import Jsonb

from shared.ai import prompt
from shared.conversations import contacts
from shared.core import log
from shared.core.errors import DatabaseDown, NotFound, Problem
from shared.members import burst, members, quota
from shared.text.detect import clear_language_of
from shared.turn.context import Entry, Turn

LEASE_SECONDS = 30
# A retry waits this long for the first attempt, and then assumes that its process died.
_PATIENCE = timedelta(seconds=6)
_POLL_SECONDS = 0.1

_KINDS = {"question": "question", "person": "person", "language": "command", "rewards": "command"}

_BEGIN = f"""
select helpdesk.begin_turn(
    {members.ADMIT}, %(conversation)s, %(key)s, %(text)s, %(digest)s, %(kind)s, %(classification)s,
    %(language)s, %(language_by)s, %(address)s, %(limits)s, %(abandoned_before)s, %(cached_since)s,
    %(lease_until)s, %(today)s, %(now)s)
"""

_FINISH = """
select helpdesk.finish_turn(
    %(turn)s, %(reply)s, %(title)s, %(points)s, %(tokens)s, %(total)s, %(milliseconds)s, %(today)s, %(now)s)
"""


async def begin(turn: Turn) -> None:
    """Save the message and fill in `turn.entry`. A retry of a turn that is still running waits for it."""
    await _begin(turn)
    if turn.entry.outcome == "running":
        await burst.check(turn.services, turn.caller.id)
    while turn.entry.outcome == "running":
        await asyncio.sleep(_POLL_SECONDS)
        turn.started = asyncio.get_running_loop().time()
        await _begin(turn)


async def finish(turn: Turn, reply: dict[str, Any], title: str | None, points: int) -> None:
    """Save the reply, unless staff took over or another attempt finished first."""
    services = turn.services
    with log.stage("save"):
        result = await services.db.value(
            _FINISH,
            {
                "turn": turn.entry.turn_id,
                "reply": Jsonb(reply),
                "title": title,
                "points": points,
                "tokens": Jsonb(turn.tokens),
                "total": prompt.total(turn.tokens),
                "milliseconds": round(turn.seconds * 1000),
                "today": services.today,
                "now": services.now(),
            },
        )
    if result["outcome"] == "not_found":
        raise NotFound(turn.say("errors.not_found"))  # No conversation is left to tell the language.
    turn.entry = turn.entry.model_copy(update=result)


async def refund(turn: Turn) -> None:
    """End the lease now. If Postgres is down, it runs out by itself."""
    with suppress(DatabaseDown):
        await turn.services.db.run(
            "update helpdesk.turns set lease_until = started_at where id = %s and not finished",
            (turn.entry.turn_id,),
        )


async def waive(turn: Turn) -> None:
    """Charge nothing for a turn that is about to be finished."""
    await turn.services.db.run(
        """update helpdesk.turns set allowance = 'refunded'
           where id = %s and allowance = 'quota' and not finished""",
        (turn.entry.turn_id,),
    )


async def withdraw(turn: Turn) -> None:
    """Take back a message that Redis went on to refuse."""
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
            (turn.entry.turn_id, turn.question.conversation_id),
        )


async def urgent_this_minute(turn: Turn) -> int:
    count: int = await turn.services.db.value(
        """select count(*) from helpdesk.turns t join helpdesk.messages m on m.id = t.question_id
           where t.member_id = %s and t.day = %s and t.started_at > %s and m.classification = 'urgent'""",
        (turn.caller.id, turn.services.today, turn.services.now() - timedelta(minutes=1)),
    )
    return count


async def mark_urgent(turn: Turn) -> None:
    await turn.services.db.run(
        """update helpdesk.messages set classification = 'urgent'
           where id = %s and helpdesk.lock_conversation(conversation_id)""",
        (turn.entry.question_id,),
    )


def _kind(turn: Turn) -> str:
    return "command" if turn.pick else turn.wish.kind or _KINDS.get(turn.intent.kind, "small_talk")


def _language(turn: Turn) -> tuple[str | None, Literal["asking", "switch", "writing"]]:
    """The language that this message calls for, if any, and how it does so."""
    if turn.intent.language:
        return turn.intent.language, "asking"
    if turn.question.language:
        return turn.question.language, "switch"
    written = None if turn.pick else clear_language_of(turn.services.desk, turn.text)
    # "Ok, thank you" is said in any language.
    borrowed = written == "en" and _kind(turn) == "small_talk"
    return None if borrowed else written, "writing"


async def _begin(turn: Turn) -> None:
    services, now = turn.services, turn.services.now()
    language, language_by = _language(turn)
    limits = services.desk.limits
    allowances = {
        **quota.limits(services.desk),
        "address": limits.guest_address_per_day,
        "guests": limits.all_guests_per_day,
        "urgent": limits.urgent_over_quota_per_day,
    }
    with log.stage("ledger"):
        result = await services.db.value(
            _BEGIN,
            {
                **members.admit_parameters(services, turn.caller),
                "conversation": turn.question.conversation_id,
                "key": turn.key,
                "text": turn.text,
                "digest": turn.digest,
                "kind": _kind(turn),
                "classification": turn.intent.classification,
                "language": language,
                "language_by": language_by,
                "address": turn.address,
                "limits": Jsonb(allowances),
                "abandoned_before": now - _PATIENCE,
                "cached_since": now - timedelta(seconds=services.settings.ai_cache_ttl_sec),
                "lease_until": now + timedelta(seconds=LEASE_SECONDS),
            },
        )
    if result["outcome"] in ("not_found", "key_reused"):
        await burst.check(services, turn.caller.id)
        raise NotFound if result["outcome"] == "not_found" else Problem(409, "key_reused")
    # Two choices can have one label, so the same text does not show that this is the same message.
    if turn.question.choice and turn.pick and result["reply"] and result["reply"]["choice"] != turn.pick.id:
        raise Problem(409, "key_reused")
    contacts.remember(services, result["contacts"])
    turn.entry = Entry(**result)
    # A desk may have dropped a language since the conversation began.
    turn.language = result["language"] if result["language"] in services.desk.languages else turn.language
