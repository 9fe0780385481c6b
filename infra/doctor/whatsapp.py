"""WhatsApp: the account at the vendor, and the way back to the desk."""

import hmac
import secrets
from collections.abc import AsyncIterator

import httpx

from infra.doctor.findings import Finding, broken, doubtful, fine
from shared.alerts import whatsapp
from shared.core.settings import Settings
from shared.http.routes import PREFIX
from shared.services import Services

_SECONDS = 10
_META = ("WHATSAPP_TOKEN", "WHATSAPP_PHONE_NUMBER_ID", "WHATSAPP_APP_SECRET", "WHATSAPP_VERIFY_TOKEN")
_GUPSHUP = ("GUPSHUP_API_KEY", "GUPSHUP_APP_NAME", "GUPSHUP_SOURCE")
_NO_NEWS = b'{"object": "whatsapp_business_account", "entry": []}'


async def check(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    by_meta = len(_unset(settings, _META)) < len(_META)
    if not (by_meta or settings.gupshup_api_key):
        yield fine("Not set up.")
        return
    if missing := _unset(settings, _META if by_meta else _GUPSHUP):
        yield broken("WhatsApp is half set up.", f"Set {' and '.join(missing)}.")
        return
    if by_meta:
        async with httpx.AsyncClient(timeout=_SECONDS) as client:
            yield await _account(client, settings)
            yield await _webhook(client, settings)
    else:
        # Gupshup tells nothing about a key and a template, short of sending.
        yield fine("Gupshup is set up. `helpdesk doctor --send` tries it.")
        if not whatsapp.hears_back(settings):
            yield doubtful(
                "Members cannot write, and an alert could fail unnoticed.", "Set GUPSHUP_CALLBACK_SECRET."
            )
    alert, reply = (
        ("WHATSAPP_ALERT_TEMPLATE", "WHATSAPP_REPLY_TEMPLATE")
        if by_meta
        else ("GUPSHUP_TEMPLATE_ID", "GUPSHUP_REPLY_TEMPLATE_ID")
    )
    if _unset(settings, (alert,)):
        yield doubtful("Staff are not alerted on WhatsApp.", f"Set {alert}.")
    if whatsapp.hears_back(settings) and _unset(settings, (reply,)):
        yield doubtful("A member is not told of a reply that comes after 24 hours.", f"Set {reply}.")


def _unset(settings: Settings, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if not getattr(settings, name.lower())]


def _signed(settings: Settings, data: bytes) -> str:
    return hmac.new(settings.whatsapp_app_secret.encode(), data, "sha256").hexdigest()


async def _account(client: httpx.AsyncClient, settings: Settings) -> Finding:
    """Meta refuses a wrong `appsecret_proof`, so one call tries the token, the id and the secret."""
    remedy = "Check WHATSAPP_TOKEN (a system user's), WHATSAPP_PHONE_NUMBER_ID and WHATSAPP_APP_SECRET."
    try:
        reply = await client.get(
            f"{settings.whatsapp_api_url.rstrip('/')}/{settings.whatsapp_phone_number_id}",
            params={"appsecret_proof": _signed(settings, settings.whatsapp_token.encode())},
            headers={"Authorization": f"Bearer {settings.whatsapp_token}"},
        )
        body = reply.json()
    except (httpx.HTTPError, ValueError) as error:
        return broken(f"Meta does not answer: {type(error).__name__}.", "Check WHATSAPP_API_URL.")
    if reply.is_error or "display_phone_number" not in body:
        return broken(
            f"Meta refused: {body.get('error', {}).get('message', 'that id is no number.')}", remedy
        )
    digits = "".join(filter(str.isdigit, body["display_phone_number"]))
    if digits != "".join(filter(str.isdigit, settings.whatsapp_number)):
        return doubtful("The chat cannot lead members to the number.", f"Set WHATSAPP_NUMBER to {digits}.")
    return fine(f"Meta sends from +{digits}.")


async def _webhook(client: httpx.AsyncClient, settings: Settings) -> Finding:
    """Calls the running desk as Meta does."""
    url = f"{settings.helpdesk_url.rstrip('/')}{PREFIX}/hooks/whatsapp"
    challenge = str(secrets.randbelow(10**9))
    query = {"mode": "subscribe", "verify_token": settings.whatsapp_verify_token, "challenge": challenge}
    headers = {
        "Content-Type": "application/json",
        "X-Hub-Signature-256": f"sha256={_signed(settings, _NO_NEWS)}",
    }
    try:
        greeted = await client.get(url, params={f"hub.{name}": value for name, value in query.items()})
        posted = await client.post(url, content=_NO_NEWS, headers=headers)
    except httpx.HTTPError as error:
        return broken(f"{url} does not answer: {type(error).__name__}.", "Check HELPDESK_URL, and deploy.")
    if greeted.text != challenge:
        return broken(f"{url} fails Meta's handshake.", "Deploy with this WHATSAPP_VERIFY_TOKEN.")
    if posted.status_code != 200:
        return broken(f"{url} refuses a signed message.", "Deploy with this WHATSAPP_APP_SECRET.")
    if not url.startswith("https://"):
        return doubtful(f"Meta cannot call {url}.", "Serve the desk at a public https:// address.")
    return fine(f"{url} answers. In Meta's app, subscribe it to `messages`.")
