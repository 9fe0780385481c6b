from contextlib import suppress
from typing import Annotated
from uuid import UUID

from pydantic import Field

from shared.alerts import sending
from shared.conversations import contacts, conversations
from shared.conversations.contacts import ShownContact
from shared.conversations.handover import notify, requests
from shared.core.errors import DatabaseDown, Problem
from shared.core.models import Model, Text
from shared.http import Call, Function, Route
from shared.text import intent

_ALERT_SECONDS = 5


class EscalationRequest(Model):
    conversation_id: UUID
    reason: Annotated[Text, Field(max_length=1000)] | None = None


class Escalated(Model):
    escalation_id: UUID
    message: str
    notified: bool = Field(description="Whether WhatsApp or e-mail accepted an alert to staff.")
    contacts: list[ShownContact] = Field(description="Given when urgent, or when nobody was notified.")


async def request_person(call: Call, body: EscalationRequest) -> Escalated:
    """Ask for a person. 403 for all but paid members, and 409 for an open request that has not stalled."""
    services, member = call.services, call.member
    call.chosen_language = await conversations.language(services, member.id, body.conversation_id)
    reachable = contacts.shown(await contacts.read(services), call.language)
    reason = (body.reason or "").strip() or None
    urgent = reason is not None and intent.read(services.desk, reason).classification == "urgent"
    try:
        if not member.paid:
            refusal = Problem(403, "paid_only")
            refusal.extra["upgrade_url"] = services.desk.links.upgrade
            raise refusal
        id, alert = await requests.request(services, member.id, body.conversation_id, reason, urgent=urgent)
    except Problem as problem:
        if reason and urgent and problem.status in (403, 409):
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
    return Escalated(
        escalation_id=id,
        message=call.say("handover.notified" if notified else "handover.not_notified"),
        notified=notified,
        contacts=reachable if urgent or not notified else [],
    )


app = Function("escalate", Route("POST", "/chat/escalate", "member", request_person))
escalate = app.target
