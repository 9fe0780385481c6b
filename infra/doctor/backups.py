"""The nightly backups of a desk on its own server."""

from collections.abc import AsyncIterator
from datetime import date

from infra.doctor.findings import Finding, broken, fine
from infra.local import nightly
from infra.local.folder import DataFolder
from shared.services import Services


async def check(services: Services, folder: DataFolder) -> AsyncIterator[Finding]:
    taken = nightly.taken(folder.backups)
    if taken and date.fromisoformat(taken[-1].stem) >= nightly.last_night(services):
        yield fine(f"The newest is {taken[-1]}. Keep a copy on another machine.")
    else:
        yield broken(
            "Last night's backup is missing.",
            "It is tried every five minutes while the desk runs. `helpdesk backup FILE` shows what stops it.",
        )
