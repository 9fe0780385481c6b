"""The ways a turn ends, as the member sees them."""

from contextlib import suppress
from uuid import UUID, uuid4

from shared.conversations import contacts
from shared.conversations.handover import notify
from shared.core.errors import DatabaseDown, Problem
from shared.core.models import Tier
from shared.members import burst, quota
from shared.members.quota import RateLimit
from shared.text import markdown
from shared.turn.composing import Composer, paragraphs
from shared.turn.context import Turn
from shared.turn.feature import Features
from shared.turn.incoming import ParsedMessage
from shared.turn.reply import TurnReply

_SAVED_FIELDS = (
    "content",
    "language",
    "created_at",
    "classification",
    "quoted",
    "tier",
    "sources",
    "suggestions",
    "choices",
    "choice",
)


def saved(turn: Turn, features: Features) -> TurnReply:
    entry, row = turn.entry, turn.entry.reply
    assert row
    composer = Composer(turn.services, turn.language, turn.message.is_urgent(row["classification"]))
    answered, wants_help = row["answered"] is not False, composer.urgent or entry.kind == "person"
    fields = {name: row[name] for name in _SAVED_FIELDS}
    for feature in features:
        fields |= feature.reply_fields(turn)
    return _reply(
        composer,
        turn.message,
        _rate_limit(turn, urgent=composer.urgent),
        **fields,
        message_id=row["id"],
        answered=answered,
        contacts=composer.contacts if wants_help or not answered else [],
        can_escalate=wants_help and turn.services.desk.handover.allows(entry.member.plan),
        title=entry.title,
    )


async def with_staff(turn: Turn, tier: Tier, *, urgent: bool) -> TurnReply:
    services, entry = turn.services, turn.entry
    assert entry.question_id
    for tell in (notify.urgent, notify.member_wrote) if urgent else (notify.member_wrote,):
        await tell(services, turn.conversation_id, entry.question_id)
    composer = Composer(services, turn.language, urgent)
    return _reply(
        composer,
        turn.message,
        _rate_limit(turn, urgent=urgent),
        message_id=entry.question_id,
        content=paragraphs(composer.emergency(), turn.say("chat.sent_to_staff")),
        tier=tier,
        contacts=composer.contacts if urgent else [],
        with_staff=True,
        title=entry.title,
    )


async def unsaved(composer: Composer, member_id: UUID, message: ParsedMessage, *, guest: bool) -> TurnReply:
    """Postgres is down."""
    services = composer.services
    with suppress(DatabaseDown):
        await burst.check(services, member_id)
    alerted = composer.urgent and await notify.urgent_unsaved(services, member_id, message.text)
    return _reply(
        composer,
        message,
        await quota.last_known(services, member_id, guest=guest),
        message_id=uuid4(),
        content=paragraphs(
            composer.emergency(), composer.with_contacts("chat.not_saved"), composer.alert_note(alerted)
        ),
        tier=3,
        contacts=composer.contacts,
        saved=False,
    )


async def over_quota(turn: Turn) -> Problem:
    services, say, urgent = turn.services, turn.say, turn.message.is_urgent()
    composer = Composer(services, turn.language, urgent)
    plan, limits = turn.entry.member.plan, quota.limits(services.desk)
    in_danger = contacts.in_danger(composer.contacts, say)
    sentences = [say(f"quota.{plan}", limit=limits[plan], paid_limit=limits["paid"]), in_danger]
    if urgent:
        kept = turn.entry.question_id
        alerted = bool(kept and await notify.urgent(services, turn.conversation_id, kept))
        saved = say("quota.urgent_saved") if kept else ""
        sentences = [in_danger, say("quota.urgent"), saved, composer.alert_note(alerted)]
    problem = Problem(429, "rate_limit_exceeded", " ".join(filter(None, sentences)))
    problem.headers["Retry-After"] = str(quota.seconds_left(services))
    problem.extra = {
        # A guest may have messages left while their address, or all guests together, have none.
        "rate_limit": _rate_limit(turn, urgent=urgent).model_copy(update={"remaining": 0}),
        "contacts": composer.contacts,
        "can_escalate": urgent and services.desk.handover.allows(plan),
    }
    return problem


def _rate_limit(turn: Turn, *, urgent: bool) -> RateLimit:
    """Somebody in trouble is not asked to upgrade."""
    rate_limit = quota.status(turn.services, turn.entry.usage)
    rate_limit.upgrade_available &= not urgent
    return rate_limit


def _reply(
    composer: Composer, message: ParsedMessage, rate_limit: RateLimit, /, *, content: str, **fields: object
) -> TurnReply:
    return TurnReply.model_validate(
        {
            "language": composer.language,
            "language_asked_for": message.intent.language is not None,
            "created_at": composer.services.now(),
            "classification": "urgent" if composer.urgent else "informational",
            "answered": False,
            **fields,
            "content": content,
            "html": markdown.to_html(content),
            "remaining_messages": rate_limit.remaining,
            "rate_limit": rate_limit,
        }
    )
