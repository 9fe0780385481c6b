"""The ways a turn ends, as the caller sees them."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

from shared.conversations import contacts
from shared.conversations.handover import notify
from shared.conversations.messages import Tier
from shared.core.errors import DatabaseDown, Problem
from shared.features.civic import attachments
from shared.members import burst, quota
from shared.members.quota import RateLimit
from shared.text import markdown
from shared.turn import composing
from shared.turn.composing import paragraphs
from shared.turn.context import Turn
from shared.turn.reply import Reply


def saved(turn: Turn) -> Reply:
    entry = turn.entry
    assert entry.reply
    turn.urgent = entry.reply["classification"] == "urgent"
    asks_for_person = entry.kind == "person"
    fields: dict[str, Any] = entry.reply | {
        "message_id": entry.reply["id"],
        "answered": entry.reply["answered"] is not False,
    }
    return _reply(
        turn,
        _rate_limit(turn),
        **fields,
        contacts=composing.all_contacts(turn)
        if turn.urgent or asks_for_person or not fields["answered"]
        else [],
        can_escalate=entry.member.paid and (turn.urgent or asks_for_person),
        title=entry.title,
        points=entry.points,
        has_letter=attachments.has_letter(turn),
    )


async def with_staff(turn: Turn, tier: Tier) -> Reply:
    services, entry = turn.services, turn.entry
    assert entry.question_id
    for tell in (notify.urgent, notify.member_wrote) if turn.urgent else (notify.member_wrote,):
        await tell(services, turn.question.conversation_id, entry.question_id)
    return _reply(
        turn,
        _rate_limit(turn),
        message_id=entry.question_id,
        content=paragraphs(composing.emergency(turn), turn.say("chat.sent_to_staff")),
        tier=tier,
        contacts=composing.all_contacts(turn) if turn.urgent else [],
        with_staff=True,
        title=entry.title,
    )


async def unsaved(turn: Turn) -> Reply:
    """Postgres is down."""
    services = turn.services
    with suppress(DatabaseDown):
        await burst.check(services, turn.caller.id)
    alerted = turn.urgent and await notify.urgent_unsaved(services, turn.caller.id, turn.text)
    return _reply(
        turn,
        await quota.read_from_redis(services, turn.caller),
        message_id=uuid4(),
        content=paragraphs(
            composing.emergency(turn),
            composing.with_contacts(turn, "chat.not_saved"),
            alert_note(turn, alerted),
        ),
        tier=3,
        contacts=composing.all_contacts(turn),
        saved=False,
    )


async def over_quota(turn: Turn) -> Problem:
    services, say = turn.services, turn.say
    plan, limits = quota.plan_of(turn.entry.member), quota.limits(services.desk)
    in_danger = contacts.in_danger(composing.all_contacts(turn), say)
    sentences = [say(f"quota.{plan}", limit=limits[plan], paid_limit=limits["paid"]), in_danger]
    if turn.urgent:
        kept = turn.entry.outcome == "over_quota" and turn.entry.question_id
        alerted = bool(kept and await notify.urgent(services, turn.question.conversation_id, kept))
        saved = say("quota.urgent_saved") if kept else ""
        sentences = [in_danger, say("quota.urgent"), saved, alert_note(turn, alerted)]
    problem = Problem(429, "rate_limit_exceeded", " ".join(filter(None, sentences)))
    problem.headers["Retry-After"] = str(quota.seconds_left(services))
    problem.extra = {
        # A guest may have messages left while their address, or all guests together, have none.
        "rate_limit": _rate_limit(turn).model_copy(update={"remaining": 0}),
        "contacts": composing.all_contacts(turn),
        "can_escalate": turn.urgent and turn.entry.member.paid,
    }
    return problem


def alert_note(turn: Turn, alerted: bool) -> str:
    return turn.say("chat.staff_alerted") if alerted else ""


def _rate_limit(turn: Turn) -> RateLimit:
    rate_limit = quota.status(turn.services, quota.plan_of(turn.entry.member), len(turn.entry.spent))
    rate_limit.upgrade_available &= not turn.urgent
    return rate_limit


def _reply(turn: Turn, rate_limit: RateLimit, /, *, content: str, **fields: object) -> Reply:
    turn.stream.show(content)
    return Reply.model_validate(
        {
            "language": turn.language,
            "language_asked_for": turn.intent.language is not None,
            "created_at": turn.services.now(),
            "classification": "urgent" if turn.urgent else "informational",
            "answered": False,
            **fields,
            "content": content,
            "html": markdown.to_html(content),
            "remaining_messages": rate_limit.remaining,
            "rate_limit": rate_limit,
        }
    )
