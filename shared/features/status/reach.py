"""Whom an alert would reach now, judged by what became of the last ones."""

from datetime import datetime

from pydantic import Field

from shared.alerts import email, whatsapp
from shared.alerts.outcome import Channel, Fault
from shared.alerts.whatsapp.meta import Meta
from shared.core.database import Row
from shared.core.models import Model
from shared.core.settings import Settings
from shared.services import Services

_THEN_TEST = " Then send a test alert."
_PASSES = "This usually passes, and the desk keeps trying. A test alert shows whether it is back."

Remedies = dict[Fault, tuple[str, str]]
"""What each fault means, and what to do about it."""

# What stops a channel for everybody, by the service that carries it.
_OF_RESEND: Remedies = {
    "key": (
        "No e-mail goes out: Resend does not accept the desk's key.",
        "Make a new key with Resend, and set RESEND_API_KEY to it." + _THEN_TEST,
    ),
    "sender": (
        "No e-mail goes out: Resend will not send from the desk's address.",
        "Verify its domain with Resend, or set MAIL_FROM to an address on a verified one." + _THEN_TEST,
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
        "Check the user name and password in SMTP_URL." + _THEN_TEST,
    ),
    "sender": (
        "No e-mail goes out: the mail server will not send from the desk's address.",
        "Set MAIL_FROM to an address that the account in SMTP_URL may use." + _THEN_TEST,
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
        "Check GUPSHUP_API_KEY and GUPSHUP_APP_NAME." + _THEN_TEST,
    ),
    "sender": (
        "No WhatsApp goes out: its template is paused, or is not the approved one.",
        "Check the template in Gupshup, and GUPSHUP_TEMPLATE_ID." + _THEN_TEST,
    ),
    "credit": ("No WhatsApp goes out: the Gupshup wallet is empty.", "Add money to it." + _THEN_TEST),
    "down": ("Gupshup did not answer when the desk last sent a WhatsApp.", _PASSES),
}
_OF_META: Remedies = {
    "key": (
        "No WhatsApp goes out: Meta does not accept the desk's token.",
        "Make a new token for the system user, and set WHATSAPP_TOKEN to it." + _THEN_TEST,
    ),
    "sender": (
        "No WhatsApp alert goes out: its template is paused, or is not the approved one.",
        "Check the template with Meta, WHATSAPP_ALERT_TEMPLATE and WHATSAPP_TEMPLATE_LANGUAGE." + _THEN_TEST,
    ),
    "credit": (
        "No WhatsApp goes out: Meta cannot charge the account.",
        "Add a way to pay to the WhatsApp Business account." + _THEN_TEST,
    ),
    "down": ("Meta did not answer when the desk last sent a WhatsApp.", _PASSES),
}

# What stops a channel for one person.
_OF_PERSON: Remedies = {
    "bounced": (
        "{name} gets no e-mail: one bounced or was marked as spam, so Resend stopped sending.",
        "Correct the address on the Staff screen. If it is right, take it off Resend's suppression list.",
    ),
    "address": ("{name}'s {address} does not work.", "Correct it on the Staff screen."),
    "opt_in": (
        "{name} has not agreed to get WhatsApp messages from the desk.",
        "Ask them to opt in to the desk's WhatsApp number.",
    ),
    "other": ("The last {channel} to {name} failed. {detail}", "Check their {address} on the Staff screen."),
}
_WORDS = {
    "email": {"channel": "e-mail", "address": "e-mail address"},
    "whatsapp": {"channel": "WhatsApp", "address": "WhatsApp number"},
}

# The last delivery that says something about the channel itself. Outages and rate limits soon expire.
_LAST_OF_CHANNEL = """
select fault, tried_at from helpdesk.deliveries
where channel = %(channel)s and tried_at is not null
  and (fault is null or fault = any(%(faults)s) or provider_id is not null)
  and not (coalesce(fault, '') in ('down', 'limit') and tried_at < %(now)s - interval '1 day')
order by tried_at desc limit 1
"""

_LAST_OF_EACH_ADDRESS = """
select s.member_id, coalesce(s.name, m.name, way.address) as name, way.channel,
       last.tried_at, last.fault, last.detail
from helpdesk.staff s join helpdesk.members m on m.id = s.member_id,
     lateral (values ('whatsapp', s.whatsapp), ('email', coalesce(s.email, m.email)))
     as way (channel, address)
left join lateral (
    select tried_at, fault, detail from helpdesk.deliveries d
    where (d.staff_id, d.channel, d.address) = (s.member_id, way.channel, way.address)
      and tried_at is not null and (fault is null or fault = any(%(faults)s))
    order by tried_at desc limit 1) last on true
where way.address is not null and way.channel = any(%(channels)s)
order by 2, 3
"""


class Trouble(Model):
    problem: str
    remedy: str
    seen_at: datetime | None = Field(default=None, description="Null when a setting is missing.")


class Channels(Model):
    """Which of the settings that alerts need are in place, and how alerts have fared."""

    email: bool
    smtp: bool = Field(description="E-mail goes through an SMTP server, which reports no bounces.")
    email_webhook: bool
    whatsapp: bool
    whatsapp_callback: bool
    links: bool
    operator: bool
    staff: int
    reachable_staff: int = Field(description="Those with an address on a channel, and no known fault in it.")
    reached_staff: int = Field(description="Of those, the ones for whom an alert has been accepted.")
    troubles: list[Trouble]


async def broken_channels(services: Services) -> dict[Channel, Trouble]:
    broken = {}
    for channel in _set_up(services):
        remedies = _remedies(services.settings, channel)
        last = await services.db.one(
            _LAST_OF_CHANNEL, {"channel": channel, "faults": list(remedies), "now": services.now()}
        )
        if last and last["fault"] in remedies:
            problem, remedy = remedies[last["fault"]]
            broken[channel] = Trouble(problem=problem, remedy=remedy, seen_at=last["tried_at"])
    return broken


async def channels(services: Services) -> Channels:
    settings, set_up, broken = services.settings, _set_up(services), await broken_channels(services)
    working = [channel for channel in set_up if channel not in broken]
    ways = await services.db.all(_LAST_OF_EACH_ADDRESS, {"channels": working, "faults": list(_OF_PERSON)})
    open_ways = [way for way in ways if not way["fault"]]
    troubles = [*broken.values(), *(_of_person(way) for way in ways if way["fault"])]
    if "email" in set_up and not settings.sender:
        # Only an e-mail that Resend accepted shows whose account it is.
        open_ways = [way for way in open_ways if way["channel"] != "email" or way["tried_at"]]
        problem = "E-mail reaches only the owner of the Resend account, because the desk has no sender."
        remedy = "Verify your domain with Resend, and set MAIL_FROM to an address on it."
        troubles.insert(0, Trouble(problem=problem, remedy=remedy + _THEN_TEST))
    if not set_up:
        problem = "No alert leaves the console, because neither e-mail nor WhatsApp is set up."
        troubles.append(Trouble(problem=problem, remedy=email.HOW_TO_SET_UP + _THEN_TEST))
    return Channels(
        email="email" in set_up,
        smtp=bool(settings.smtp_url),
        email_webhook=bool(settings.resend_webhook_secret),
        whatsapp="whatsapp" in set_up,
        whatsapp_callback=whatsapp.hears_back(settings),
        links=bool(settings.helpdesk_url),
        operator=bool(settings.operator_email),
        staff=await services.db.value("select count(*) from helpdesk.staff"),
        reachable_staff=len({way["member_id"] for way in open_ways}),
        reached_staff=len({way["member_id"] for way in open_ways if way["tried_at"]}),
        troubles=troubles,
    )


def _remedies(settings: Settings, channel: Channel) -> Remedies:
    if channel == "email":
        return _OF_SMTP if settings.smtp_url else _OF_RESEND
    return _OF_META if isinstance(whatsapp.sender(settings), Meta) else _OF_GUPSHUP


def _set_up(services: Services) -> list[Channel]:
    ready: dict[Channel, bool] = {
        "email": email.is_set_up(services.settings),
        "whatsapp": whatsapp.is_set_up(services.settings),
    }
    return [channel for channel in ready if ready[channel]]


def _of_person(way: Row) -> Trouble:
    words = _WORDS[way["channel"]] | {"name": way["name"], "detail": way["detail"] or ""}
    problem, remedy = (text.format_map(words).strip() for text in _OF_PERSON[way["fault"]])
    return Trouble(problem=problem, remedy=remedy + _THEN_TEST, seen_at=way["tried_at"])
