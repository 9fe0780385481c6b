from shared.http import Call, Function
from shared.members import quota


async def read_rate_limit(call: Call) -> quota.RateLimit:
    """Read today's quota."""
    return await quota.read(call.services, call.member)


app = Function("rate_limit", read_rate_limit)
rate_limit = app.target
