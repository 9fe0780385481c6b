"""A Postgres server with pgvector, kept in a folder."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from psycopg import pq

from infra.local import processes
from infra.local.processes import LOOPBACK
from infra.local.programs import program
from shared.core.database import MAX_CONNECTIONS


@contextmanager
def postgres(folder: Path, password: str, *, durable: bool = True) -> Iterator[str]:
    """Run the server in `folder`/postgres, making it if it is new, and give its URL."""
    data = folder / "postgres"
    with processes.sole_log(folder / "postgres.log") as log:
        if not data.exists():
            _create(data, password, log, durable=durable)
        # We hold the lock, so this is left from a crash, and its process id may be somebody else's by now.
        (data / "postmaster.pid").unlink(missing_ok=True)
        port = processes.free_port()
        url = f"postgresql://postgres:{password}@{LOOPBACK}:{port}/postgres"
        settings = [f"--port={port}", f"--listen_addresses={LOOPBACK}", "--unix_socket_directories="]
        # Enough for a worker on every core, and for commands beside them.
        settings.append(f"--max_connections={max(100, MAX_CONNECTIONS * ((os.cpu_count() or 1) + 3))}")
        if not durable:
            settings += ["--fsync=off", "--full_page_writes=off", "--synchronous_commit=off"]
        with processes.kept_running(
            "Postgres",
            [program("postgres"), *settings],
            log,
            ready=lambda: pq.PGconn.ping(url.encode()) == pq.Ping.OK,
            **_as_owner_of(data),
        ):
            yield url


def _create(data: Path, password: str, log: IO[bytes], *, durable: bool) -> None:
    """Built under another name, so that an interrupted first run leaves nothing half made."""
    draft = data.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    initdb = program("initdb")
    options = ["--username=postgres", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
    options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8", *([] if durable else ["--no-sync"])]
    # Without a terminal, initdb reads the password, twice, from its input.
    made = subprocess.run(
        [initdb, *options, "--pwprompt"],
        input=f"{password}\n{password}\n".encode(),
        stdout=log,
        stderr=log,
        start_new_session=True,
        **_as_owner_of(draft),
    )
    if made.returncode:
        raise processes.failure(initdb, log)
    draft.rename(data)


def _as_owner_of(data: Path) -> dict[str, Any]:
    """How to start one of Postgres's programs on a data folder."""
    environment = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC", "PGDATA": str(data.resolve())}
    if os.geteuid() != 0:
        return {"cwd": data, "env": environment}
    # Postgres refuses to run as root. `nobody` may not pass through the folders above the data,
    # so it starts inside and names the place without them.
    nobody = pwd.getpwnam("nobody")
    os.chown(data, nobody.pw_uid, nobody.pw_gid)
    return {
        "cwd": data,
        "env": {**environment, "PGDATA": "/proc/self/cwd"},
        "user": nobody.pw_uid,
        "group": nobody.pw_gid,
        "extra_groups": [],
    }
