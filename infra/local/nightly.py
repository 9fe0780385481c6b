"""A public desk's nightly backups: one tar file with the database and the desk's own files."""

import asyncio
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from infra.backup import backup
from infra.crons import EVERY_MINUTES
from shared.conversations.handover import notify
from shared.core import log
from shared.core.errors import Invalid
from shared.services import Services

KEPT = 14
DATABASE, DESK = "database.dump", "desk"
_NIGHT_ENDS = timedelta(hours=3)
# By name, since a desk's folder may hold anything else, even its own backups.
_DESK_FILES = ("glossary.csv", "wording")


def taken(folder: Path) -> list[Path]:
    """Oldest first. Other files in the folder are the operator's."""
    return sorted(folder.glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].tar"))


async def keep_taking(services: Services, folder: Path) -> None:
    while True:
        try:
            await take_or_tell(services, folder)
        except Exception as error:  # No fault may end the schedule.
            log.failure("backup_failed", error)
        await asyncio.sleep(EVERY_MINUTES * 60)


async def take_or_tell(services: Services, folder: Path) -> None:
    try:
        await asyncio.to_thread(take_if_due, services, folder)
    except (Invalid, OSError) as error:
        log.failure("backup_failed", error)
        text = f"It is tried again every {EVERY_MINUTES} minutes. {error}"
        key = f"backup:{last_night(services)}"
        await notify.tell_operator(services, key, "The help desk's nightly backup failed", text)


def last_night(services: Services) -> date:
    return services.desk.day(services.now() - _NIGHT_ENDS)


def take_if_due(services: Services, folder: Path) -> None:
    """Due from three in the morning, so a server that was off then catches up when it starts."""
    file = folder / f"{last_night(services)}.tar"
    if file.exists():
        return
    folder.mkdir(mode=0o700, exist_ok=True)
    drafts = folder / ".draft"
    shutil.rmtree(drafts, ignore_errors=True)  # Left by a crash.
    drafts.mkdir(mode=0o700)
    try:
        backup(services.settings.database_url, drafts / DATABASE)
        _pack(services, drafts / DATABASE, drafts / file.name)
        (drafts / file.name).rename(file)
    finally:
        shutil.rmtree(drafts)
    for old in [each for each in taken(folder) if each <= file][:-KEPT]:
        old.unlink()


def _pack(services: Services, database: Path, file: Path) -> None:
    desk, chosen = services.desk.folder, Path(services.settings.helpdesk_desk)
    file.touch(mode=0o600)
    with file.open("wb") as output:
        with tarfile.open(fileobj=output, mode="w", dereference=True) as archive:
            archive.add(database, DATABASE)
            archive.add(chosen if chosen.is_file() else desk / "desk.toml", f"{DESK}/desk.toml")
            for name in _DESK_FILES:
                if (desk / name).exists():
                    archive.add(desk / name, f"{DESK}/{name}")
        output.flush()
        os.fsync(output.fileno())


@contextmanager
def unpacked(file: Path) -> Iterator[tuple[Path, Path | None]]:
    """The database in a backup of either kind, and the desk's files if it has them."""
    if not tarfile.is_tarfile(file):
        yield file, None
        return
    with tempfile.TemporaryDirectory() as name:
        place = Path(name)
        try:
            with tarfile.open(file) as archive:
                for member in archive:
                    target = (place / member.name).resolve()
                    if member.isfile() and target.is_relative_to(place.resolve()):
                        target.parent.mkdir(parents=True, exist_ok=True)
                        with archive.extractfile(member) as source, target.open("wb") as copy:  # type: ignore[union-attr]
                            shutil.copyfileobj(source, copy)
        except (tarfile.TarError, EOFError):
            raise Invalid(f"{file} is damaged. Nothing was changed.") from None
        if not ((place / DATABASE).is_file() and (place / DESK / "desk.toml").is_file()):
            raise Invalid(f"{file} is not a whole backup of a desk. Nothing was changed.")
        yield place / DATABASE, place / DESK
