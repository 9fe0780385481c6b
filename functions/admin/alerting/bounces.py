"""Resend's delivery reports for e-mail. They may come late, twice or out of order."""

from collections.abc import Mapping
from email.utils import parseaddr

from shared.alerts.outcome import Fault, detail
from shared.core.errors import Problem
from shared.core.models import Model, Text
from shared.core.settings import Settings
from shared.services import Services

# After one bounce or complaint, Resend still accepts e-mail for that address, and sends none of it.
_FAULTS: dict[str, tuple[Fault, str]] = {
    "email.bounced": ("bounced", "It bounced"),
    "email.complained": ("bounced", "It was marked as spam"),
    "email.suppressed": ("bounced", "Resend has stopped sending to this address"),
    "email.failed": ("other", "Resend could not send it"),
}

_RECORD = """
with known as (
    select id, status from helpdesk.deliveries
    where channel = 'email' and provider_id = %(id)s and lower(address) = any(%(to)s)
), changed as (
    update helpdesk.deliveries d set status = %(status)s, fault = %(fault)s, detail = %(detail)s
    from known where d.id = known.id and d.status <> 'failed'
)
select not exists (select from known) and exists (
    select from helpdesk.deliveries
    where channel = 'email' and status = 'queued' and lower(address) = any(%(to)s)
      and first_tried_at > %(now)s - interval '1 minute') as too_early
"""


class _Bounce(Model):
    message: str = ""


class _Mail(Model):
    email_id: Text
    to: list[Text]  # Only the recipients whom this event concerns.
    bounce: _Bounce | None = None


class EmailEvent(Model):
    type: str
    data: _Mail


def is_signed(settings: Settings, body: bytes, headers: Mapping[str, str]) -> bool:
    import resend

    try:
        resend.Webhooks.verify(
            {
                "payload": body.decode(),
                "headers": {
                    "id": headers.get("svix-id", ""),
                    "timestamp": headers.get("svix-timestamp", ""),
                    "signature": headers.get("svix-signature", ""),
                },
                "webhook_secret": settings.resend_webhook_secret,
            }
        )
    except (ValueError, TypeError):  # The second exception is raised for a signature that is not ASCII.
        return False
    return True


async def take(services: Services, event: EmailEvent) -> None:
    if event.type not in (*_FAULTS, "email.delivered"):
        return
    mail, (fault, why) = event.data, _FAULTS.get(event.type, (None, None))
    values = {
        "id": mail.email_id,
        "to": [parseaddr(address)[1].lower() for address in mail.to],
        "status": "failed" if fault else "delivered",
        "fault": fault,
        "detail": detail(why, mail.bounce and mail.bounce.message) or None,
        "now": services.now(),
    }
    if await services.db.value(_RECORD, values):  # Resend repeats an event that is refused.
        raise Problem(409, "too_early", "The e-mail's id is not saved yet. Send the event again.")
