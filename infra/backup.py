"""Backups of the `helpdesk` schema, made and read by Postgres's own programs."""

import os
import subprocess
import tempfile
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from infra.local.programs import program
from infra.migrate import connect, migrate
from shared.core.errors import Invalid


def backup(url: str, file: Path) -> None:
    if file.exists():
        raise Invalid(f"{file} already exists. Choose another name.")
    if not _holds_a_desk(url):
        raise Invalid("This database holds no desk.")
    if not file.parent.is_dir():
        raise Invalid(f"There is no folder {file.parent}.")
    # Private, and given its name only when it is whole.
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".backup-") as draft:
        parts = ("--schema=helpdesk", "--extension=vector")
        _run("pg_dump", "--format=custom", *parts, f"--file={draft.name}", url=url)
        os.link(draft.name, file)


def restore(url: str, file: Path, *, replace: bool) -> None:
    """All of the backup or none of it, and then any migrations that are newer than it."""
    foreign = Invalid(f"{file} was not made by `helpdesk backup`.")
    with file.open("rb") as archive:
        if archive.read(5) != b"PGDMP":
            raise foreign
    if _holds_a_desk(url) and not replace:
        raise Invalid("This database already holds a desk. --replace discards it for the backup.")
    with tempfile.NamedTemporaryFile() as script:
        # Unpacked first: at the end of a pipe, psql would commit half of a damaged backup.
        _run(
            "pg_restore",
            "--no-owner",
            "--no-privileges",
            "--no-comments",
            f"--file={script.name}",
            file.resolve(),
        )
        if b"CREATE SCHEMA helpdesk;\n" not in iter(script):
            raise foreign
        _run(
            *("psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"),
            "--command=set client_min_messages = error; drop schema if exists helpdesk cascade",
            f"--file={script.name}",
            # Or answers cached since the backup would come to look current again.
            "--command=update helpdesk.knowledge set version = extract(epoch from clock_timestamp()) * 1000",
            url=url,
        )
    migrate(url)


def _holds_a_desk(url: str) -> bool:
    with connect(url) as connection:
        return bool(connection.execute("select from pg_namespace where nspname = 'helpdesk'").rowcount)


def _run(name: str, *options: str | Path, url: str | None = None) -> None:
    environment = dict(os.environ)
    if url:
        address = _unpooled({key: str(value) for key, value in conninfo_to_dict(url).items()})
        environment["PGPASSWORD"] = address.pop("password", "")  # Others can read a command line.
        options += ("--no-password", f"--dbname={make_conninfo(**address)}")
    done = subprocess.run([program(name), *options], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Invalid(f"Nothing was changed. {done.stderr.strip()}")


def _unpooled(address: dict[str, str]) -> dict[str, str]:
    """These programs change their session's settings, which a transaction pooler would pass on to members."""
    if address.get("port") == "6543":  # Supabase keeps whole sessions on the other port of the same host.
        return address | {"port": "5432"}
    if address.get("port") == "6432" or "-pooler." in address.get("host", ""):
        raise Invalid(
            "For a backup or a restore, set DATABASE_URL to the database itself, not to its pooler."
        )
    return address
