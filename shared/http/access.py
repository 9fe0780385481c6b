"""Who may call a route."""

import asyncio
from uuid import uuid4

from shared.core.errors import Problem
from shared.http.call import Call
from shared.http.routes import Role
from shared.members import auth, burst, members


async def check(call: Call, role: Role) -> None:
    services = call.services
    if role == "anyone":
        return
    if role == "cron":
        if not auth.matches(call.token, services.settings.cron_secret):
            raise auth.SignedOut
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
