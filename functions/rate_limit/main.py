from shared.http import Call, Function, Route
from shared.members import quota


async def read_rate_limit(call: Call) -> quota.RateLimit:
    """Read today's quota."""
    return await quota.read(call.services, call.member)


app = Function("rate_limit", Route("GET", "/chat/rate-limit", "member", read_rate_limit))
rate_limit = app.target
