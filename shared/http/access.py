"""Who may call a route."""

import asyncio
from uuid import uuid4

from shared.core.errors import Problem
from shared.http.call import Call
from shared.http.routes import Role
from shared.members import auth, burst, edits, members


async def check(call: Call, role: Role) -> None:
    services = call.services
    if role == "anyone":
        return
    if role == "cron" and not auth.matches(call.token, services.settings.cron_secret):
        raise auth.SignedOut
    if role == "asker":
        call.caller = await _asker(call)
        return
    await edits.refresh(services)
    if role == "cron":
        return
    if role == "visitor" and not call.token and auth.guests_allowed(services):
        await burst.check(services, call.address)
        call.caller = auth.Caller(uuid4(), guest=True)
    else:
        call.caller = await auth.verify(services, call.token)

    if role in ("visitor", "member"):
        call.member, _ = await asyncio.gather(
            members.admit(services, call.caller), burst.check(services, call.caller.id)
        )
    elif role in ("staff", "admin"):
        call.member = await members.admit(services, call.caller)
        if call.member.role not in ("admin", "volunteer" if role == "staff" else "admin"):
            raise Problem(403, "forbidden")


async def _asker(call: Call) -> auth.Caller:
    """A turn learns the settings in its own round trip, so they are read here only before a refusal."""
    try:
        return await auth.verify(call.services, call.token)
    except auth.SignedOut:
        await edits.refresh(call.services)  # Guests may have been let in since.
        return await auth.verify(call.services, call.token)
