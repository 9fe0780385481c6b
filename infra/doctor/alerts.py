"""The ways of telling staff that a member needs them."""

from collections.abc import AsyncIterator
from contextlib import suppress
from email.utils import parseaddr
from uuid import uuid4

import httpx
import psycopg

from functions.admin.alerting import reach
from infra.doctor.findings import Finding, broken, doubtful, fine, unfit
from shared.alerts import email, smtp, texts, whatsapp
from shared.core.errors import DatabaseDown
from shared.core.settings import Settings
from shared.services import Services

_SECONDS = 10
_RESEND = "Check RESEND_API_KEY, and that MAIL_FROM is on a domain that Resend has verified."
_SMTP = "Check the host, port, user name and password in SMTP_URL, and that it may send from MAIL_FROM."
_WHATSAPP = "Check the WhatsApp settings, the payment method, and that the template is approved."
_TRY = "`helpdesk doctor --send` tries it."


async def check(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    if settings.smtp_url and settings.sender:
        tried = await smtp.try_out(settings, _SECONDS)
        if tried.status == "accepted":
            yield fine(f"The mail server takes the desk's sign-in and address. {_TRY}")
        else:
            yield broken(f"No e-mail would go out. {tried.detail}", _SMTP)
    elif settings.resend_api_key and settings.sender:
        yield await _resend(settings)
        if not settings.resend_webhook_secret:
            yield doubtful("An e-mail alert could bounce unnoticed.", "Set RESEND_WEBHOOK_SECRET.")
    elif settings.smtp_url or settings.resend_api_key or settings.sender:
        yield broken("E-mail is half set up.", email.HOW_TO_SET_UP)
    elif whatsapp.is_set_up(settings):
        yield doubtful("No e-mail follows a WhatsApp alert that fails.", email.HOW_TO_SET_UP)
    else:
        yield unfit(services, "Alerts stay in the staff console.", email.HOW_TO_SET_UP)

    with suppress(DatabaseDown, psycopg.ProgrammingError):  # The database's own check reports these.
        for trouble in (await reach.channels(services)).troubles:
            if trouble.seen_at:
                yield doubtful(f"On {trouble.seen_at:%d %B}: {trouble.problem}", trouble.remedy)


async def send(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    said = texts.of(services, {"kind": "test"})
    for admin in await services.db.all("select email, whatsapp from helpdesk.staff where role = 'admin'"):
        tries = []
        if (to := admin["email"]) and email.is_set_up(settings):
            sent = await email.send(
                settings, [to], said.subject, said.body, key=uuid4().hex, seconds=_SECONDS
            )
            tries.append((to, sent, _SMTP if settings.smtp_url else _RESEND))
        if (to := admin["whatsapp"]) and whatsapp.is_set_up(settings):
            tries.append(
                (to, await whatsapp.send(settings, to, said.parameters, seconds=_SECONDS), _WHATSAPP)
            )
        for to, outcome, remedy in tries:
            if outcome.status == "accepted":
                yield fine(f"Sent to {to}. See that it arrives.")
            else:
                yield broken(f"Not sent to {to}. {outcome.detail}", remedy)


async def _resend(settings: Settings) -> Finding:
    """https://resend.com/docs/api-reference/domains/list-domains"""
    domain = parseaddr(settings.sender)[1].rpartition("@")[2].lower()
    try:
        async with httpx.AsyncClient(timeout=_SECONDS) as client:
            reply = await client.get(
                f"{settings.resend_api_url.rstrip('/')}/domains",
                headers={"Authorization": f"Bearer {settings.resend_api_key}"},
            )
        body = reply.json()
    except (httpx.HTTPError, ValueError) as error:
        return broken(f"Resend does not answer: {type(error).__name__}.", _RESEND)
    if body.get("name") == "restricted_api_key":
        return fine(f"Resend knows the key, which may only send. {_TRY}")
    if reply.is_error:
        return broken(f"Resend refused the key: {body.get('message')}", _RESEND)
    if not any(each["name"] == domain and each["status"] == "verified" for each in body["data"]):
        return broken(f"Resend has not verified {domain}, so no e-mail would go out.", _RESEND)
    return fine(f"Resend sends from {domain}.")
