"""Whom an alert would reach now, judged by what became of the last ones."""

from pydantic import Field

from shared.alerts import email, whatsapp
from shared.core.database import Row
from shared.core.models import Model
from shared.features.status.troubles import THEN_TEST, Remedies, Trouble, broken_channels, set_up_channels
from shared.services import Services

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


async def channels(services: Services) -> Channels:
    settings, set_up, broken = services.settings, set_up_channels(services), await broken_channels(services)
    working = [channel for channel in set_up if channel not in broken]
    ways = await services.db.all(_LAST_OF_EACH_ADDRESS, {"channels": working, "faults": list(_OF_PERSON)})
    open_ways = [way for way in ways if not way["fault"]]
    troubles = [*broken.values(), *(_of_person(way) for way in ways if way["fault"])]
    if "email" in set_up and not settings.sender:
        # Only an e-mail that Resend accepted shows whose account it is.
        open_ways = [way for way in open_ways if way["channel"] != "email" or way["tried_at"]]
        problem = "E-mail reaches only the owner of the Resend account, because the desk has no sender."
        remedy = "Verify your domain with Resend, and set MAIL_FROM to an address on it."
        troubles.insert(0, Trouble(problem=problem, remedy=remedy + THEN_TEST))
    if not set_up:
        problem = "No alert leaves the console, because neither e-mail nor WhatsApp is set up."
        troubles.append(Trouble(problem=problem, remedy=email.HOW_TO_SET_UP + THEN_TEST))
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


def _of_person(way: Row) -> Trouble:
    words = _WORDS[way["channel"]] | {"name": way["name"], "detail": way["detail"] or ""}
    problem, remedy = (text.format_map(words).strip() for text in _OF_PERSON[way["fault"]])
    return Trouble(problem=problem, remedy=remedy + THEN_TEST, seen_at=way["tried_at"])
