"""The desk's own sign-in."""

from typing import Annotated

from pydantic import Field

from shared.core.models import Model, Text
from shared.http import Call
from shared.members import codes, sessions


class Mailbox(Model):
    email: Annotated[Text, Field(max_length=300)]


class Proof(Mailbox):
    code: Annotated[Text, Field(max_length=100, description="From the e-mail, or from a one-time link.")]


class SignOut(Model):
    everywhere: bool = Field(False, description="End the caller's sessions on every device.")


async def sign_in(call: Call, body: Proof) -> sessions.Session:
    """Exchange a code for a session. The code then works no more."""
    address = codes.mailbox(body.email)
    await codes.use(call.services, address, body.code)
    return await sessions.begin(call.services, address)


async def sign_out(call: Call, body: SignOut) -> None:
    """End a session of the desk's own sign-in. A host app's tokens are the host's to end."""
    if body.everywhere:
        await sessions.end_all(call.services, call.member.id)
    else:
        await sessions.end(call.services, call.caller.session)
