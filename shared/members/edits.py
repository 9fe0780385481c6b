"""The settings that admins changed in the console, which take the place of desk.toml's in `services.desk`."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from psycopg.types.json import Jsonb

from shared.core.desk import Desk
from shared.core.errors import DatabaseDown, Problem
from shared.services import Services

_FRESH = timedelta(seconds=2)


def remember(services: Services, stored: Mapping[str, Any]) -> None:
    services.edits_read_at = services.now()
    if stored == services.edits:
        return
    if services.edits.keys() - stored.keys():  # A backup was restored, so the file's values hold again.
        vars(services).pop("desk", None)
    fields = dict(services.desk) | dict(stored)
    if "guests" in stored:
        fields["features"] = services.desk.features.model_copy(update={"guests": stored["guests"]})
    fields["handover"] = {name: stored.get(name, value) for name, value in services.desk.handover}
    # A newer release may have stored settings that this one does not know.
    services.desk = Desk(**{name: fields[name] for name in Desk.model_fields})
    services.edits = stored


async def read(services: Services) -> None:
    remember(services, await services.db.value("select edits from helpdesk.desk"))


async def refresh(services: Services) -> None:
    """Read them unless that was just done. While Postgres is down, those last read hold."""
    if services.edits_read_at is None or abs(services.now() - services.edits_read_at) > _FRESH:
        with suppress(DatabaseDown):
            await read(services)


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
