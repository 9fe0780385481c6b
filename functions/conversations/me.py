"""A member's own record."""

from pydantic import Field

from functions.conversations import guests
from shared.core.errors import Problem
from shared.core.models import Model, Text
from shared.http import Call
from shared.members import auth
from shared.members.members import Member


async def read_me(call: Call) -> Member:
    """Read the caller's name, plan, points and staff role."""
    return call.member


class Guest(Model):
    guest_token: Text = Field(description="The token that the caller had before signing in.")


async def adopt_guest(call: Call, body: Guest) -> None:
    """Keep the conversations, letters, photos and reports that the caller had as a guest."""
    if call.member.guest:
        raise Problem(403, "forbidden")
    await guests.adopt(call.services, call.member.id, auth.guest_id(call.services, body.guest_token))
