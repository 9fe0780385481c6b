"""A member shows that a phone is theirs, by sending from it a code that the web chat gave them."""

import re
import secrets
from datetime import timedelta
from uuid import UUID

from shared.services import Services

MINUTES = 15
_CHARACTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that looks like another.
_CODE = re.compile(r"\s*(LINK-[A-Z0-9]{10})\W*")


def code_in(text: str) -> str | None:
    found = _CODE.fullmatch(text.upper())
    return found[1] if found else None


async def new_code(services: Services, member: UUID) -> str:
    code = "LINK-" + "".join(secrets.choice(_CHARACTERS) for _ in range(10))
    await services.db.run(
        "update helpdesk.members set whatsapp_code = %s, whatsapp_code_until = %s where id = %s",
        (code, services.now() + timedelta(minutes=MINUTES), member),
    )
    return code


async def unlink(services: Services, member: UUID) -> None:
    """Forget the member's number. Their conversations stay."""
    await services.db.run(
        """with chats as (delete from helpdesk.whatsapp_chats where member_id = %(member)s)
           update helpdesk.members set whatsapp = null, whatsapp_code = null where id = %(member)s""",
        {"member": member},
    )
