"""A data folder: one local desk's database, secrets and logs, and who is using them.

Whoever holds `owner.lock` runs the servers. `serve` also holds `serving.lock` once they are ready,
which tells other commands to use them rather than wait.
"""

import fcntl
import json
import os
import secrets
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from infra.local.processes import try_lock
from shared.core.errors import Invalid
from shared.core.settings import Settings

HOME = Path(".helpdesk")
"""Holds a data folder for each desk that is served without `--data-dir`."""
LATEST = HOME / ".latest"
DEMO_ISSUER = "helpdesk-demo"

_SECRETS = ("postgres", "valkey", "jwt", "cron", "helpdesk")
_SETTINGS = {name.upper() for name in Settings.model_fields}
# A command's own values for these would mix this desk up with another.
_IDENTITY = ("DATABASE_URL", "UPSTASH_", "SUPABASE_", "HELPDESK_DESK", "HELPDESK_SECRET", "HELPDESK_URL")


def given_settings(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if value and name in _SETTINGS}


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @property
    def desk(self) -> Path:
        """Where a desk that was made or restored here keeps its files."""
        return self.path / "desk"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def is_public(self) -> bool:
        """A folder is a demo or is public, for good. Neither kind is ever served as the other."""
        return (self.path / "public").exists()

    def make_public(self) -> None:
        if not self.is_public:
            self.write("public", "The desk in this folder has real members, and never a demo sign-in.\n")

    @classmethod
    def existing(cls, path: Path | None) -> Self:
        if not ((path or LATEST) / "env").exists():
            if path:
                raise Invalid(f"There is no desk in {path}. Run `helpdesk serve --data-dir {path}` first.")
            raise Invalid("There is no desk here. Run `helpdesk serve` first, or set DATABASE_URL.")
        return cls((path or LATEST).resolve())

    def environment(self) -> dict[str, str]:
        """The settings that the desk was last served with."""
        file = self.path / "env"
        words = shlex.split(file.read_text(encoding="utf-8")) if file.exists() else []
        return dict(word.split("=", 1) for word in words if "=" in word)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock("owner") as owner:
            if not self._own(owner):
                address = self.environment().get("HELPDESK_URL")
                raise Invalid(f"The desk in {self.path} is already running, at {address}")
            yield

    @contextmanager
    def servers(self, environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """Run the servers that `environment` does not name, and give the settings that are then complete."""
        from infra.local.postgres import postgres
        from infra.local.valkey import valkey

        ours = self._secrets()
        given = given_settings(environment)
        complete = {"CRON_SECRET": ours["cron"], "HELPDESK_SECRET": ours["helpdesk"], **given}
        complete |= {"HELPDESK_DEMO": "false", "HELPDESK_SERVED": "true"}
        with ExitStack() as running:
            if "DATABASE_URL" not in given:
                complete["DATABASE_URL"] = running.enter_context(postgres(self.path, ours["postgres"]))
                # The demo asks for no password, so it never opens a real database or signs with a real key.
                if (
                    not self.is_public
                    and complete.setdefault("SUPABASE_JWT_SECRET", ours["jwt"]) == ours["jwt"]
                ):
                    complete["HELPDESK_DEMO"] = "true"
                    if "SUPABASE_URL" not in given:
                        complete.setdefault("SUPABASE_JWT_ISSUER", DEMO_ISSUER)
            if "UPSTASH_REDIS_REST_URL" not in given:
                complete["UPSTASH_REDIS_REST_URL"] = running.enter_context(valkey(self.path, ours["valkey"]))
                complete["UPSTASH_REDIS_REST_TOKEN"] = ours["valkey"]
            yield complete

    @contextmanager
    def published(self, environment: Mapping[str, str]) -> Iterator[None]:
        """Let other commands use the running servers."""
        self.write(
            "env", "".join(f"{name}={shlex.quote(environment[name])}\n" for name in sorted(environment))
        )
        with self._lock("serving") as serving:
            fcntl.flock(serving, fcntl.LOCK_EX)
            yield

    @contextmanager
    def borrowed(self) -> Iterator[dict[str, str]]:
        """This desk's settings, with its servers run for the block if nobody is serving it."""
        with self._lock("owner") as owner:
            stopped = self._own(owner)
            mine = {
                name: value for name, value in os.environ.items() if value and not name.startswith(_IDENTITY)
            }
            saved = self.environment()
            environment = saved | mine | {"HELPDESK_DEMO": saved.get("HELPDESK_DEMO", "")}
            if not stopped:
                yield environment
                return
            if self.holds(saved.get("DATABASE_URL", "")):
                del environment["DATABASE_URL"]
            if self._secrets()["valkey"] == saved.get("UPSTASH_REDIS_REST_TOKEN"):
                del environment["UPSTASH_REDIS_REST_URL"]
            with self.servers(environment) as complete:
                yield complete

    def is_served(self) -> bool:
        with self._lock("serving") as serving:
            return not try_lock(serving, shared=True)

    def holds(self, database_url: str) -> bool:
        """Whether this is the folder's own database."""
        return self._secrets()["postgres"] in database_url

    def _own(self, owner: IO[bytes]) -> bool:
        """Wait until the servers are ours to run (true), or `serve` has them ready (false)."""
        started, told = time.monotonic(), False
        while not try_lock(owner):
            if self.is_served():
                return False
            if not told and time.monotonic() - started > 2:
                print(f"Waiting for another command that is using {self.path}", file=sys.stderr)
                told = True
            time.sleep(0.05)
        return True

    def _lock(self, name: str) -> IO[bytes]:
        return (self.path / f"{name}.lock").open("ab")

    def _secrets(self) -> dict[str, str]:
        file = self.path / "secrets.json"
        if not file.exists():
            self.write(file.name, json.dumps({name: secrets.token_hex(32) for name in _SECRETS}))
        return dict(json.loads(file.read_bytes()))

    def write(self, name: str, text: str) -> None:
        """Whole or not at all, and readable only by its owner."""
        draft = self.path / f"{name}.new"
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / name)
