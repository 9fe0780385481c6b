"""The settings that admins changed in the console, which take the place of desk.toml's in `services.desk`."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from shared.core.desk import Desk
from shared.core.errors import DatabaseDown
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
