"""E-mail through Resend."""

import asyncio
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from shared.alerts.outcome import Fault, SendResult, detail
from shared.core.settings import Settings

# It needs no verified domain, and reaches only the owner of the Resend account.
_TRIAL_SENDER = "onboarding@resend.dev"
_RATE_LIMIT_PAUSE_SECONDS = 1


async def send(
    settings: Settings, to: Sequence[str], subject: str, text: str, html: str, key: str, seconds: float
) -> SendResult:
    """Resend sends one e-mail for a key, however often it is asked within a day."""
    # Slow to import: most requests send nothing, and a WhatsApp under way must not wait for it.
    await asyncio.to_thread(import_module, "resend")
    import resend

    resend.api_key, resend.api_url = settings.resend_api_key, settings.resend_api_url.rstrip("/")
    mail: resend.Emails.SendParams = {
        "from": settings.sender or _TRIAL_SENDER,
        "to": list(to),
        "subject": subject,
        "text": text,
    }
    if html:
        mail["html"] = html
    try:
        async with asyncio.timeout(seconds):
            while True:
                try:
                    sent = await resend.Emails.send_async(mail, {"idempotency_key": key})
                    return SendResult("accepted", provider_id=sent["id"])
                except resend.exceptions.ResendError as error:
                    if error.error_type != "rate_limit_exceeded":
                        raise
                    await asyncio.sleep(_RATE_LIMIT_PAUSE_SECONDS)
    except TimeoutError:
        return SendResult("queued", "Resend did not take it in time.", "down", may_arrive=True)
    except resend.exceptions.ResendError as error:
        # An e-mail was already sent under this idempotency key.
        if error.error_type == "invalid_idempotent_request":
            return SendResult("accepted")
        fault = _fault(settings, str(error.code), f"{error.error_type} {error.message}")
        # A wrong key or an unverified domain may be mended, but a malformed e-mail stays so.
        status: Literal["failed", "queued"] = "failed" if fault in ("address", "other") else "queued"
        return SendResult(status, detail(f"Resend {error.code}", error.message), fault)


def _fault(settings: Settings, code: str, words: str) -> Fault:
    if code == "401" or re.search("api.key", words, re.IGNORECASE):  # A wrong key may come as 400 or 403.
        return "key"
    if code == "403" or "`from`" in words:
        return "sender" if settings.sender else "trial"
    if code in ("400", "422"):
        return "address" if "`to`" in words else "other"
    return "limit" if code == "429" else "down"
