from contextlib import suppress
from typing import Annotated
from uuid import UUID

from pydantic import Field

from shared.alerts import email, sending
from shared.conversations import contacts, conversations
from shared.conversations.contacts import ShownContact
from shared.conversations.handover import hours, notify, requests
from shared.core.errors import DatabaseDown, Problem
from shared.core.models import Model, Text
from shared.http import Call, Function, Route
from shared.members import edits
from shared.members.members import Email
from shared.text import intent

_ALERT_SECONDS = 5


class EscalationRequest(Model):
    conversation_id: UUID
    reason: Annotated[Text, Field(max_length=1000)] | None = None
    email: Email | None = Field(
        None, description="Where a guest is sent the replies that they do not read here."
    )


class HandoverTerms(Model):
    plans: list[str] = Field(description="Who may ask: any of `guest`, `free` and `paid`.")
    emails_guests: bool = Field(description="Whether a guest can be sent replies by e-mail.")
    away: str | None = Field(description="Outside office hours, a sentence that says when staff are back.")


class Escalated(Model):
    escalation_id: UUID
    message: str
    notified: bool = Field(description="Whether WhatsApp or e-mail accepted an alert to staff.")
    contacts: list[ShownContact] = Field(description="Given when urgent, or when nobody was notified.")


async def read_terms(call: Call) -> HandoverTerms:
    """Read who may ask for a person, and when to expect one."""
    services = call.services
    await edits.refresh(services)
    return HandoverTerms(
        plans=list(services.desk.handover.plans),
        emails_guests=email.is_set_up(services.settings) and bool(services.settings.sender),
        away=hours.away(services, call.say) or None,
    )


async def request_person(call: Call, body: EscalationRequest) -> Escalated:
    """Ask for a person. 403 unless the desk allows it, and 409 for an open request that has not stalled."""
    services, member = call.services, call.member
    call.chosen_language = await conversations.language(services, member.id, body.conversation_id)
    reachable = contacts.shown(await contacts.read(services), call.language)
    reason = (body.reason or "").strip() or None
    urgent = reason is not None and intent.read(services.desk, reason).classification == "urgent"
    try:
        if not services.desk.handover.allows(member.plan):
            members_only = services.desk.handover.allows("free")
            refusal = Problem(403, "members_only" if members_only else "paid_only")
            refusal.extra["upgrade_url"] = services.desk.links.upgrade
            raise refusal
        guest = requests.GuestDetails(call.address, body.email) if member.guest else None
        id, alert = await requests.request(
            services, member.id, body.conversation_id, reason, urgent=urgent, guest=guest
        )
    except Problem as problem:
        if reason and urgent and problem.status in (403, 409, 429):
            kept = await requests.keep_urgent_reason(services, member.id, body.conversation_id, reason)
            await notify.urgent(services, body.conversation_id, kept)
            said = contacts.in_danger(reachable, call.say), call.say("quota.urgent_saved")
            problem.message = " ".join(said).strip()
        raise

    notified = False
    if alert:
        with suppress(DatabaseDown):  # The request is saved, and its alert will be retried.
            await sending.send(services, alert, _ALERT_SECONDS)
            notified = await sending.reached_somebody(services, [alert])
    told = call.say("handover.notified" if notified else "handover.not_notified")
    away = hours.away(services, call.say)
    return Escalated(
        escalation_id=id,
        message=f"{told} {away}".strip(),
        notified=notified,
        contacts=reachable if urgent or not notified else [],
    )


app = Function(
    "escalate",
    Route("GET", "/chat/escalate", "anyone", read_terms),
    Route("POST", "/chat/escalate", "member", request_person),
)
escalate = app.target
