"""Who is calling. A token says only that: plans and roles are read from the database."""

import asyncio
import hmac
import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from uuid import UUID

import jwt

from shared.core.errors import NotFound, Problem
from shared.core.settings import Settings
from shared.services import Services

_GUEST_ISSUER = "helpdesk-guests"
_OWN_ISSUER = "helpdesk"
_GUEST_SESSION = timedelta(days=30)
# Supabase's names for the ways of signing in that go through the mailbox.
_BY_MAILBOX = ("magiclink", "invite", "recovery", "email/signup")
_BY_CODE = "otp"  # Sent by e-mail or by SMS: the token does not say which.


@dataclass(frozen=True)
class Caller:
    id: UUID
    email: str | None = None
    email_proven: bool = False
    guest: bool = False
    # Set for the desk's own sign-in. The database then says who the caller is, and whether it has ended.
    session: UUID | None = None


class SignedOut(Problem):
    def __init__(self, code: str = "unauthorized") -> None:
        super().__init__(401, code)
        self.headers["WWW-Authenticate"] = "Bearer"


async def verify(services: Services, token: str) -> Caller:
    try:
        claimed = jwt.decode_complete(token, options={"verify_signature": False})
        if claimed["payload"].get("iss") == _GUEST_ISSUER:
            return _guest(services, token)
        if claimed["payload"].get("iss") == _OWN_ISSUER and "sid" in claimed["payload"]:
            return _own(services.settings, token)
        return await _member(services.settings, token, claimed["header"].get("alg"))
    except jwt.ExpiredSignatureError:
        raise SignedOut("token_expired") from None
    except jwt.PyJWKClientConnectionError:
        raise Problem(503, "unavailable") from None
    except (jwt.PyJWTError, ValueError):
        raise SignedOut from None


def guests_allowed(services: Services) -> bool:
    return services.desk.features.guests and bool(services.settings.helpdesk_secret)


def guest_token(services: Services, guest: UUID) -> str:
    claims = {"iss": _GUEST_ISSUER, "aud": "guest", "sub": str(guest), "exp": services.now() + _GUEST_SESSION}
    return jwt.encode(claims, services.settings.helpdesk_secret, "HS256")


def session_token(services: Services, member: UUID, session: UUID, until: datetime) -> str:
    claims = {"iss": _OWN_ISSUER, "aud": "member", "sub": str(member), "sid": str(session), "exp": until}
    return jwt.encode(claims, services.settings.helpdesk_secret, "HS256")


def guest_id(services: Services, token: str) -> UUID:
    """Whose guest token this is. It is not the caller's own sign-in, so a bad one is no 401."""
    try:
        return _guest(services, token).id
    except (jwt.PyJWTError, ValueError, SignedOut):
        raise NotFound from None


def address_hash(services: Services, headers: Mapping[str, str]) -> str:
    """Stands for a guest's network address for a day. With no trusted header, all guests share one."""
    # A platform appends the address that it saw; anything before that is the caller's own claim.
    forwarded = headers.get(services.settings.helpdesk_address_header, "").rpartition(",")[2].strip()
    try:
        address = ipaddress.ip_address(forwarded)
        address = getattr(address, "ipv4_mapped", None) or address
        # One IPv6 subscriber has a whole /64 to choose from.
        network = str(ipaddress.ip_network((address, 64 if address.version == 6 else 32), strict=False))
    except ValueError:
        network = ""
    key = services.settings.helpdesk_secret.encode()
    return hmac.new(key, f"{services.today} {network}".encode(), "sha256").hexdigest()[:32]


def matches(given: str, secret: str) -> bool:
    """An unset secret matches nothing."""
    return bool(secret) and hmac.compare_digest(given.encode(), secret.encode())


def _guest(services: Services, token: str) -> Caller:
    if not guests_allowed(services):
        raise SignedOut
    claims = _claims(token, services.settings.helpdesk_secret, "HS256", _GUEST_ISSUER, "guest")
    return Caller(UUID(claims["sub"]), guest=True)


def _own(settings: Settings, token: str) -> Caller:
    if not settings.helpdesk_secret:
        raise SignedOut
    claims = _claims(token, settings.helpdesk_secret, "HS256", _OWN_ISSUER, "member")
    return Caller(UUID(claims["sub"]), session=UUID(claims["sid"]))


async def _member(settings: Settings, token: str, algorithm: Any) -> Caller:
    # Each algorithm has its own source of keys, so a public key can never pass as the shared secret.
    key: str | jwt.PyJWK
    if algorithm == "HS256" and settings.supabase_jwt_secret and settings.issuer:
        key = settings.supabase_jwt_secret
    elif algorithm in ("ES256", "RS256") and settings.supabase_url:
        key = await asyncio.to_thread(_public_keys(settings.supabase_url).get_signing_key_from_jwt, token)
    else:
        raise SignedOut
    claims = _claims(token, key, algorithm, settings.issuer, "authenticated")
    if claims.get("is_anonymous"):  # Each anonymous sign-in would bring a fresh quota.
        raise SignedOut
    return Caller(UUID(claims["sub"]), claims.get("email") or None, _proves_mailbox(claims))


def _proves_mailbox(claims: dict[str, Any]) -> bool:
    proofs = _BY_MAILBOX if claims.get("phone") else (*_BY_MAILBOX, _BY_CODE)
    return any(isinstance(way, dict) and way.get("method") in proofs for way in claims.get("amr") or ())


def _claims(token: str, key: str | jwt.PyJWK, algorithm: str, issuer: str, audience: str) -> dict[str, Any]:
    # Supabase's public `anon` key is a validly signed token too; it lacks these claims.
    return jwt.decode(
        token,
        key,
        [algorithm],
        issuer=issuer,
        audience=audience,
        options={"require": ["iss", "aud", "exp", "sub"], "verify_iat": False},
    )


@cache
def _public_keys(supabase_url: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(f"{supabase_url.rstrip('/')}/auth/v1/.well-known/jwks.json", timeout=3)
