"""The desk's own sign-in."""

from typing import Annotated
from uuid import uuid4

from pydantic import Field

from functions.conversations import codes
from shared.alerts import email, letterhead
from shared.alerts.outcome import guarded
from shared.core import log
from shared.core.errors import NotFound, Problem
from shared.core.models import Model, Text
from shared.http import Call
from shared.members import edits, sessions

_SEND_SECONDS = 10


class Mailbox(Model):
    email: Annotated[Text, Field(max_length=300)]


class Proof(Mailbox):
    code: Annotated[Text, Field(max_length=100, description="From the e-mail, or from a one-time link.")]


class SignOut(Model):
    everywhere: bool = Field(False, description="End the caller's sessions on every device.")


async def send_code(call: Call, body: Mailbox) -> None:
    """E-mail a sign-in code. The reply is the same for a member and a stranger."""
    services = call.services
    if not services.settings.mails_codes:
        raise NotFound
    address = codes.mailbox(body.email)
    code = await codes.issue(services, address, call.address)
    await edits.refresh(services)
    values = {"desk": services.desk.name, "code": code, "minutes": codes.CODE_MINUTES}
    subject, text = call.say("code_mail.subject", **values), call.say("code_mail.body", **values)
    html = letterhead.around(services, text)
    sent = await guarded(
        email.send(
            services.settings, [address], subject, text, key=uuid4().hex, seconds=_SEND_SECONDS, html=html
        )
    )
    if sent.status == "accepted":
        return
    log.event("code_not_sent", "WARNING", fault=sent.fault)
    if not sent.may_arrive:
        await codes.withdraw(services, address, code)
    raise Problem(400, "bad_email") if sent.fault == "address" else Problem(503, "code_not_sent")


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
