"""A member's own record."""

from shared.http import Call
from shared.members import Member


async def read_me(call: Call) -> Member:
    """Read the caller's name, plan, points and staff role."""
    return call.member
