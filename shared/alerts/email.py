"""E-mail, through an SMTP server or else Resend."""

from collections.abc import Sequence

from shared.alerts import resend
from shared.alerts.outcome import SendResult
from shared.core.settings import Settings

HOW_TO_SET_UP = "Set MAIL_FROM, and SMTP_URL or RESEND_API_KEY."
_MAX_RECIPIENTS = 50


def is_set_up(settings: Settings) -> bool:
    return bool(settings.sender if settings.smtp_url else settings.resend_api_key)


def most_recipients(settings: Settings) -> int:
    """From Resend's trial sender, any other recipient would cost the account's owner their e-mail too."""
    return _MAX_RECIPIENTS if settings.sender else 1


async def send(
    settings: Settings,
    to: Sequence[str],
    subject: str,
    text: str,
    *,
    key: str,
    seconds: float,
    html: str = "",
) -> SendResult:
    """All of `to` get it or none does. A retry has the same `key`, so that it is not sent twice."""
    if not is_set_up(settings):
        return SendResult("not_set_up", f"E-mail is not set up. {HOW_TO_SET_UP}")
    subject = " ".join(subject.split())
    if settings.smtp_url:
        from shared.alerts import smtp

        return await smtp.send(settings, to, subject, text, html, key, seconds)
    return await resend.send(settings, to, subject, text, html, key, seconds)
