"""Linking a member's WhatsApp to their account."""

from pydantic import Field

from shared.alerts import whatsapp
from shared.conversations.whatsapp import linking
from shared.core.errors import NotFound, Problem
from shared.core.models import Model
from shared.http import Call


class Linked(Model):
    number: str | None = Field(description="The number, or WhatsApp's id for a phone that hides its number.")


class LinkCode(Model):
    code: str
    url: str = Field(description="Opens the desk's chat in WhatsApp, with the code typed in.")
    minutes: int


async def read_whatsapp(call: Call) -> Linked:
    """Read which WhatsApp number is the caller's."""
    number = await call.services.db.value(
        """select coalesce(whatsapp, (select user_id from helpdesk.whatsapp_chats
                                      where member_id = m.id and linked and number is null limit 1))
           from helpdesk.members m where id = %s""",
        (call.member.id,),
    )
    return Linked(number=number)


async def start_link(call: Call) -> LinkCode:
    """Get a code that links the phone that sends it. 403 for a guest, and 404 if the desk has no number."""
    if call.member.guest:
        raise Problem(403, "forbidden")
    if not (number := whatsapp.public_number(call.services.settings)):
        raise NotFound
    code = await linking.new_code(call.services, call.member.id)
    return LinkCode(code=code, url=f"https://wa.me/{number}?text={code}", minutes=linking.MINUTES)


async def unlink_whatsapp(call: Call) -> None:
    """Forget the caller's WhatsApp number."""
    await linking.unlink(call.services, call.member.id)
