"""WhatsApp, through Meta's Cloud API or Gupshup. Only a template reaches somebody silent for a day."""

from collections.abc import Sequence

from shared.alerts.outcome import SendResult
from shared.alerts.whatsapp import gupshup, meta
from shared.alerts.whatsapp.sender import Recipient, Sender, Template
from shared.core.settings import Settings


def sender(settings: Settings) -> Sender | None:
    """Whichever is set up. With both, it is Meta's."""
    if settings.whatsapp_token and settings.whatsapp_phone_number_id:
        return meta.Meta(settings)
    if settings.gupshup_api_key and settings.gupshup_app_name and settings.gupshup_source:
        return gupshup.Gupshup(settings)
    return None


def is_set_up(settings: Settings) -> bool:
    """Whether staff can be alerted."""
    return bool((chosen := sender(settings)) and chosen.templates["alert"])


def hears_back(settings: Settings) -> bool:
    """Whether members' messages and delivery reports can reach the desk."""
    return bool((chosen := sender(settings)) and chosen.webhook_secret)


def public_number(settings: Settings) -> str:
    """The digits of the number at which members are answered. Empty if there is none."""
    chosen = sender(settings)
    return "".join(filter(str.isdigit, chosen.number)) if chosen and chosen.webhook_secret else ""


async def send(settings: Settings, number: str, parameters: Sequence[str], *, seconds: float) -> SendResult:
    """Alert one of the staff."""
    chosen = sender(settings)
    if not (chosen and chosen.templates["alert"]):
        return SendResult("not_set_up", "Neither the WHATSAPP nor the GUPSHUP settings are all set.")
    return await chosen.send(Recipient(number), Template("alert", parameters), seconds)
