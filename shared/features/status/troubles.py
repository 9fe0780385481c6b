"""What stops a channel for everybody, judged by what became of the last alerts."""

from datetime import datetime

from pydantic import Field

from shared.alerts import email, whatsapp
from shared.alerts.outcome import Channel, Fault
from shared.alerts.whatsapp.meta import Meta
from shared.core.models import Model
from shared.core.settings import Settings
from shared.services import Services

THEN_TEST = " Then send a test alert."
_PASSES = "This usually passes, and the desk keeps trying. A test alert shows whether it is back."

Remedies = dict[Fault, tuple[str, str]]
"""What each fault means, and what to do about it."""

# By the service that carries the channel.
_OF_RESEND: Remedies = {
    "key": (
        "No e-mail goes out: Resend does not accept the desk's key.",
        "Make a new key with Resend, and set RESEND_API_KEY to it." + THEN_TEST,
    ),
    "sender": (
        "No e-mail goes out: Resend will not send from the desk's address.",
        "Verify its domain with Resend, or set MAIL_FROM to an address on a verified one." + THEN_TEST,
    ),
    "limit": (
        "No e-mail goes out: the Resend account has used its allowance.",
        "The desk keeps trying. Sign-in codes count too: lower SIGN_IN_CODES_PER_DAY, or pay for more.",
    ),
    "down": ("Resend did not answer when the desk last sent an e-mail.", _PASSES),
}
_OF_SMTP: Remedies = {
    "key": (
        "No e-mail goes out: the mail server does not accept the desk's sign-in.",
        "Check the user name and password in SMTP_URL." + THEN_TEST,
    ),
    "sender": (
        "No e-mail goes out: the mail server will not send from the desk's address.",
        "Set MAIL_FROM to an address that the account in SMTP_URL may use." + THEN_TEST,
    ),
    "limit": (
        "No e-mail goes out: the mail account has used its allowance.",
        "The desk keeps trying. Sign-in codes count too: lower SIGN_IN_CODES_PER_DAY.",
    ),
    "down": (
        "The mail server did not take the desk's last e-mail.",
        "The desk keeps trying. If this lasts, `helpdesk doctor` shows what is wrong with SMTP_URL.",
    ),
}
_OF_GUPSHUP: Remedies = {
    "key": (
        "No WhatsApp goes out: Gupshup does not accept the desk's key.",
        "Check GUPSHUP_API_KEY and GUPSHUP_APP_NAME." + THEN_TEST,
    ),
    "sender": (
        "No WhatsApp goes out: its template is paused, or is not the approved one.",
        "Check the template in Gupshup, and GUPSHUP_TEMPLATE_ID." + THEN_TEST,
    ),
    "credit": ("No WhatsApp goes out: the Gupshup wallet is empty.", "Add money to it." + THEN_TEST),
    "down": ("Gupshup did not answer when the desk last sent a WhatsApp.", _PASSES),
}
_OF_META: Remedies = {
    "key": (
        "No WhatsApp goes out: Meta does not accept the desk's token.",
        "Make a new token for the system user, and set WHATSAPP_TOKEN to it." + THEN_TEST,
    ),
    "sender": (
        "No WhatsApp alert goes out: its template is paused, or is not the approved one.",
        "Check the template with Meta, WHATSAPP_ALERT_TEMPLATE and WHATSAPP_TEMPLATE_LANGUAGE." + THEN_TEST,
    ),
    "credit": (
        "No WhatsApp goes out: Meta cannot charge the account.",
        "Add a way to pay to the WhatsApp Business account." + THEN_TEST,
    ),
    "down": ("Meta did not answer when the desk last sent a WhatsApp.", _PASSES),
}


# The last delivery that says something about the channel itself. Outages and rate limits soon expire.
_LAST_OF_CHANNEL = """
select fault, tried_at from helpdesk.deliveries
where channel = %(channel)s and tried_at is not null
  and (fault is null or fault = any(%(faults)s) or provider_id is not null)
  and not (coalesce(fault, '') in ('down', 'limit') and tried_at < %(now)s - interval '1 day')
order by tried_at desc limit 1
"""


class Trouble(Model):
    problem: str
    remedy: str
    seen_at: datetime | None = Field(default=None, description="Null when a setting is missing.")


async def broken_channels(services: Services) -> dict[Channel, Trouble]:
    broken = {}
    for channel in set_up_channels(services):
        remedies = _remedies(services.settings, channel)
        last = await services.db.one(
            _LAST_OF_CHANNEL, {"channel": channel, "faults": list(remedies), "now": services.now()}
        )
        if last and last["fault"] in remedies:
            problem, remedy = remedies[last["fault"]]
            broken[channel] = Trouble(problem=problem, remedy=remedy, seen_at=last["tried_at"])
    return broken


def _remedies(settings: Settings, channel: Channel) -> Remedies:
    if channel == "email":
        return _OF_SMTP if settings.smtp_url else _OF_RESEND
    return _OF_META if isinstance(whatsapp.sender(settings), Meta) else _OF_GUPSHUP


def set_up_channels(services: Services) -> list[Channel]:
    ready: dict[Channel, bool] = {
        "email": email.is_set_up(services.settings),
        "whatsapp": whatsapp.is_set_up(services.settings),
    }
    return [channel for channel in ready if ready[channel]]
