"""Fetches Postgres, Valkey, Caddy and Tesseract from conda-forge, once for each user of the machine."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from shared.core.errors import Invalid


@dataclass(frozen=True)
class Kit:
    """Packages that are fetched together, when one of their programs is first needed."""

    name: str
    folder: str
    packages: list[str]
    instead: str  # What to do when they cannot be fetched.


# A data folder can be opened only by the major version of Postgres that made it.
SERVERS = Kit(
    "Postgres and Valkey",
    "postgres18-valkey9",
    ["postgresql 18.*", "pgvector >=0.8", "valkey-server 9.*"],
    "set DATABASE_URL and UPSTASH_REDIS_REST_URL to servers of your own",
)
CADDY = Kit("Caddy", "caddy2", ["caddy >=2.8,<3"], "give --port and use a proxy of your own")
OCR = Kit("Tesseract", "tesseract5", ["tesseract 5.*"], "type the scanned text into an article")


def cache() -> Path:
    # Postgres refuses to run as root, and the user that it runs as instead cannot enter root's home.
    place = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path
    return place("helpdesk") / "servers"


def program(name: str, kit: Kit = SERVERS) -> Path:
    """The path of `postgres`, `pg_dump`, `valkey-server` or another program of the kit."""
    prefix = cache() / kit.folder
    finished = prefix / "finished"
    if not finished.exists():
        umask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with FileLock(cache() / "lock"), ThreadPoolExecutor() as thread:
                if not finished.exists():
                    # The caller's thread may already be running an event loop.
                    thread.submit(asyncio.run, _fetch(kit, prefix)).result()
                    finished.touch()
        finally:
            os.umask(umask)
    return prefix / "bin" / name


async def _fetch(kit: Kit, prefix: Path) -> None:
    import rattler

    print(f"Fetching {kit.name} from conda-forge into {cache()} (first run only)", file=sys.stderr)
    bars = sys.stderr.isatty()
    try:
        records = await rattler.solve(
            ["conda-forge"],
            kit.packages,
            gateway=rattler.Gateway(cache_dir=cache() / "index", show_progress=bars),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=cache() / "packages", execute_link_scripts=False, show_progress=bars
        )
    except Exception as error:  # rattler's errors share no narrower base.
        raise Invalid(
            f"{kit.name} could not be fetched from conda-forge. Check the connection, "
            f"or {kit.instead}. ({error})"
        ) from error
