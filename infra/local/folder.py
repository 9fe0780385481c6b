"""A data folder: one local desk's database, secrets and logs, and who is using them."""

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
from shared.errors import Invalid
from shared.settings import Settings

HOME = Path(".helpdesk")
"""Holds a data folder for each desk that is served without `--data-dir`."""
LATEST = HOME / ".latest"

_SECRETS = ("postgres", "valkey", "jwt", "cron", "helpdesk")
_SETTINGS = {name.upper() for name in Settings.model_fields}
# A caller's own values for these would point a command at some other desk.
_IDENTITY = ("DATABASE_URL", "UPSTASH_", "SUPABASE_", "HELPDESK_DE", "HELPDESK_SECRET", "HELPDESK_URL")


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @classmethod
    def existing(cls, path: Path | None) -> Self:
        folder = cls(path or LATEST)
        if not (folder.path / "env").exists():
            if path:
                raise Invalid(f"There is no desk in {path}. Run `helpdesk serve --data-dir {path}` first.")
            raise Invalid("There is no desk here. Run `helpdesk serve` first, or set DATABASE_URL.")
        return cls(folder.path.resolve())

    def environment(self) -> dict[str, str]:
        """The settings that the desk last ran with."""
        file = self.path / "env"
        words = shlex.split(file.read_text(encoding="utf-8")) if file.exists() else []
        return dict(word.split("=", 1) for word in words if "=" in word)

    @contextmanager
    def served(self, environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """Run the servers that `environment` does not name, for this process and others to use."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock("owner") as owner, self._lock("serving") as serving:
            if not self._own(owner):
                address = self.environment().get("HELPDESK_URL")
                raise Invalid(f"The desk in {self.path} is already being served, at {address}.")
            with self._servers(environment) as completed:
                lines = (f"{name}={shlex.quote(completed[name])}\n" for name in sorted(completed))
                self._write("env", "".join(lines))
                fcntl.flock(serving, fcntl.LOCK_EX)
                yield completed

    @contextmanager
    def borrowed(self) -> Iterator[dict[str, str]]:
        """The settings of this desk, with its servers running for the block if nobody is serving it."""
        with self._lock("owner") as owner:
            stopped = self._own(owner)
            saved = self.environment()
            mine = {name: value for name, value in os.environ.items() if not name.startswith(_IDENTITY)}
            if not stopped:
                yield saved | {name: value for name, value in mine.items() if value}
                return
            ours = self._secrets()
            if ours["postgres"] in saved.get("DATABASE_URL", ""):
                del saved["DATABASE_URL"]
            if ours["valkey"] == saved.get("UPSTASH_REDIS_REST_TOKEN"):
                del saved["UPSTASH_REDIS_REST_URL"]
            with self._servers(saved | {name: value for name, value in mine.items() if value}) as completed:
                yield completed

    @contextmanager
    def _servers(self, environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
        from infra.local.postgres import postgres
        from infra.local.valkey import valkey
        from infra.migrate import migrate

        ours = self._secrets()
        given = {name: value for name, value in environment.items() if value and name in _SETTINGS}
        completed = {"CRON_SECRET": ours["cron"], "HELPDESK_SECRET": ours["helpdesk"], **given}
        with ExitStack() as servers:
            if "DATABASE_URL" in given:
                completed.pop("HELPDESK_DEMO", None)
            else:
                # Anyone at this machine may sign in to the demo, so it opens only a database made here.
                completed.setdefault("SUPABASE_JWT_SECRET", ours["jwt"])
                completed["HELPDESK_DEMO"] = "true"
                completed["DATABASE_URL"] = servers.enter_context(postgres(self.path, ours["postgres"]))
                migrate(completed["DATABASE_URL"])
            if "UPSTASH_REDIS_REST_URL" not in given:
                completed["UPSTASH_REDIS_REST_URL"] = servers.enter_context(valkey(self.path, ours["valkey"]))
                completed["UPSTASH_REDIS_REST_TOKEN"] = ours["valkey"]
            yield completed

    def _own(self, owner: IO[bytes]) -> bool:
        """Wait until the servers are ours to run (true), or `serve` has them ready (false)."""
        started, told = time.monotonic(), False
        while not try_lock(owner):
            with self._lock("serving") as serving:
                if not try_lock(serving, shared=True):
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
            self._write(file.name, json.dumps({name: secrets.token_hex(32) for name in _SECRETS}))
        return dict(json.loads(file.read_bytes()))

    def _write(self, name: str, text: str) -> None:
        """Whole or not at all, and readable only by its owner."""
        draft = self.path / f"{name}.new"
        with open(
            draft, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)
        ) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / name)
