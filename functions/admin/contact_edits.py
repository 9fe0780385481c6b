"""Saving the contacts, without undoing another admin's change or losing the last emergency one."""

import hashlib
import json
from collections.abc import Sequence

from psycopg.types.json import Jsonb

from shared.conversations.contacts import known, remember
from shared.core.desk import Contact
from shared.core.errors import Invalid, Problem
from shared.services import Services


def version(contacts: Sequence[Contact]) -> str:
    listed = json.dumps([contact.model_dump() for contact in contacts], sort_keys=True)
    return hashlib.sha256(listed.encode()).hexdigest()[:16]


async def save(services: Services, contacts: Sequence[Contact], based_on: str | None = None) -> None:
    """`based_on` is the version of the list that was edited."""
    async with services.db.transaction() as connection:
        cursor = await connection.execute("select contacts from helpdesk.desk for update")
        [row] = await cursor.fetchall()
        remember(services, row["contacts"])
        before = known(services)
        # Saving the list as it stands is a retry.
        if based_on and version(before) not in (based_on, version(contacts)):
            raise Problem(409, "changed", "The contacts were changed elsewhere. Check them, and try again.")
        if any(each.emergency for each in before) and not any(each.emergency for each in contacts):
            raise Invalid(
                "A member in danger needs somebody to call. Add another emergency contact first.",
                "last_emergency_contact",
            )
        stored = [contact.model_dump() for contact in contacts]
        await connection.execute("update helpdesk.desk set contacts = %s", (Jsonb(stored),))
