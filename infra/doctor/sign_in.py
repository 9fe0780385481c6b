"""The desk's own sign-in, and Supabase's."""

from collections.abc import AsyncIterator
from contextlib import suppress

import httpx
import jwt
import psycopg

from functions.conversations import codes
from infra.doctor.findings import Finding, broken, doubtful, fine
from shared.alerts import email
from shared.core.errors import DatabaseDown
from shared.services import Services


async def check(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    if settings.mails_codes:
        async for finding in _own(services):
            yield finding
    elif settings.helpdesk_sign_in == "own":
        yield broken("The desk cannot mail sign-in codes.", f"Set HELPDESK_SECRET. {email.HOW_TO_SET_UP}")
    if settings.supabase_url:
        try:
            async for finding in _supabase(services):
                yield finding
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            yield broken(
                f"Supabase's sign-in does not answer: {cause}",
                "Set SUPABASE_URL to https://<project>.supabase.co, and resume the project if it is paused.",
            )
    elif settings.helpdesk_demo:
        yield fine("The demo sign-in is on.")
    elif settings.supabase_jwt_secret and settings.issuer:
        yield fine(f"Tokens signed by {settings.issuer} are accepted.")
    elif not settings.helpdesk_secret:
        yield broken("Nobody can sign in.", "Set HELPDESK_SECRET: openssl rand -hex 32")
    elif not settings.mails_codes:
        yield doubtful("People can sign in only by a link from `helpdesk sign-in`.", email.HOW_TO_SET_UP)


async def _own(services: Services) -> AsyncIterator[Finding]:
    most = services.settings.sign_in_codes_per_day
    yield fine(f"The desk mails its own sign-in codes, up to {most} a day.")
    with suppress(DatabaseDown, psycopg.ProgrammingError):  # The database's own check reports these.
        if await codes.mailed_today(services) * 2 >= most:
            yield doubtful(
                "Half or more of the day's sign-in codes are used.",
                "Raise SIGN_IN_CODES_PER_DAY, if the mail account then still has room for alerts.",
            )


async def _supabase(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    key = settings.supabase_anon_key
    async with httpx.AsyncClient(
        base_url=f"{settings.supabase_url.rstrip('/')}/auth/v1", timeout=10
    ) as client:
        public_keys = (await client.get("/.well-known/jwks.json")).raise_for_status().json()["keys"]
        if public_keys or settings.supabase_jwt_secret:
            yield fine("Members' tokens can be checked.")
        else:
            yield broken("This project signs with a shared secret.", "Set SUPABASE_JWT_SECRET to it.")
        if not key:
            if settings.mails_codes:
                yield doubtful(
                    "An app account and its mailbox are one person. That is safe only if Supabase "
                    'has "Confirm email" on.',
                    "Set SUPABASE_ANON_KEY, and this is checked.",
                )
            else:
                yield doubtful(
                    "The desk's own pages cannot sign anybody in.",
                    "Set HELPDESK_SIGN_IN=own, or SUPABASE_ANON_KEY.",
                )
            return
        if _is_secret(key):
            yield broken(
                "SUPABASE_ANON_KEY holds a secret key, and every browser is given it.",
                "Use the publishable key. If this was ever deployed, revoke the secret one in Supabase.",
            )
            return
        reply = await client.get("/settings", headers={"apikey": key})
        # With no address nothing is sent, and a CAPTCHA is asked for before the address is read.
        asked_for_code = await client.post("/otp", headers={"apikey": key}, json={})
    if "captcha" in asked_for_code.text.lower() and not settings.mails_codes:
        yield broken(
            "Supabase asks for a CAPTCHA, which the desk's own pages cannot show, so they sign nobody in.",
            "Switch it off under Attack Protection, or set HELPDESK_SIGN_IN=own.",
        )
    if reply.status_code in (401, 403):
        yield broken("Supabase refused SUPABASE_ANON_KEY.", "Copy the project's publishable key again.")
    elif reply.raise_for_status().json().get("mailer_autoconfirm"):
        yield broken(
            "Supabase does not confirm e-mail addresses, so anybody could claim a listed member's plan.",
            'Switch on "Confirm email" in its Authentication settings.',
        )
    else:
        yield fine("Supabase confirms e-mail addresses.")


def _is_secret(key: str) -> bool:
    with suppress(jwt.PyJWTError):
        return jwt.decode(key, options={"verify_signature": False}).get("role") == "service_role"
    return key.startswith("sb_secret_")
