"""Saving the settings that admins change in the console, without undoing each other's."""

from collections.abc import Mapping
from typing import Any

from psycopg.types.json import Jsonb

from shared.core.desk import Desk
from shared.core.errors import Problem
from shared.members.edits import remember
from shared.services import Services


def in_force(desk: Desk) -> dict[str, Any]:
    return desk.model_dump(mode="json") | {"guests": desk.features.guests} | desk.handover.model_dump()


async def save(
    services: Services, changes: Mapping[str, Any], was: Mapping[str, Any], logo: bytes | None = None
) -> None:
    """`was` has the value that the admin saw for each change. `logo` is the picture, if that is one."""
    async with services.db.transaction() as connection:
        cursor = await connection.execute("select edits from helpdesk.desk for update")
        [row] = await cursor.fetchall()
        remember(services, row["edits"])
        current = in_force(services.desk)
        # Saving a value as it stands is a retry.
        if any(current[name] not in (was[name], value) for name, value in changes.items()):
            raise Problem(409, "changed", "Somebody changed this meanwhile, so nothing was saved.")
        stored = row["edits"] | {name: value for name, value in changes.items() if value != current[name]}
        await connection.execute(
            "update helpdesk.desk set edits = %s, logo = case when %s then %s else logo end",
            (Jsonb(stored), "logo" in changes, logo),
        )
    remember(services, stored)
