"""A systemd service that runs a public desk, and starts it again after a crash or a reboot."""

import os
import pwd
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from infra.local.folder import DataFolder, given_settings
from shared.core.errors import Invalid

NAME = "helpdesk.service"
SETTINGS = "settings.env"
_INSTALLED = Path("/etc/systemd/system") / NAME
_FIRST_START_SECONDS = 600  # It fetches the servers and the models.

_UNIT = """\
[Unit]
Description=Help desk
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
User={user}
WorkingDirectory={folder}
EnvironmentFile={folder}/{settings}
ExecStart={command}
Restart=always
RestartSec=5
# Only `serve` is signalled. It stops its servers in order, with Postgres last.
KillMode=mixed
AmbientCapabilities=CAP_NET_BIND_SERVICE
NoNewPrivileges=yes
ProtectSystem=full

[Install]
WantedBy=multi-user.target
"""


def check(folder: DataFolder) -> None:
    if not shutil.which("systemctl"):
        raise Invalid("--install needs systemd. Without it, have your own supervisor run this command.")
    if _INSTALLED.exists() and f"WorkingDirectory={_place(folder)}\n" not in _INSTALLED.read_text():
        raise Invalid(f"{_INSTALLED} runs the desk in another folder. Disable and delete it first.")


def install(folder: DataFolder, options: Sequence[str]) -> None:
    """Have systemd run `serve` with these options as this user, and wait until the desk answers."""
    _save_settings(folder)
    words = [str(Path(sys.argv[0]).absolute()), "serve", *options, "--data-dir", str(folder.path.resolve())]
    unit = _UNIT.format(
        user=pwd.getpwuid(os.geteuid()).pw_name,
        folder=_place(folder),
        settings=SETTINGS,
        command=" ".join(map(_word, words)),
    )
    folder.write(NAME, unit)
    _as_root("install", "-m", "644", str(folder.path / NAME), str(_INSTALLED))
    _as_root("systemctl", "daemon-reload")
    _as_root("systemctl", "enable", NAME)
    _as_root("systemctl", "stop", NAME)
    with folder.claimed():  # Refuses if somebody is serving it by hand.
        pass
    _as_root("systemctl", "start", NAME)
    deadline = time.monotonic() + _FIRST_START_SECONDS
    while not folder.is_served():
        stopped = subprocess.run(["systemctl", "is-active", "--quiet", NAME]).returncode
        if stopped or time.monotonic() > deadline:
            raise Invalid(f"The service is installed, but has not started. See why: journalctl -u {NAME}")
        time.sleep(0.5)


def _save_settings(folder: DataFolder) -> None:
    """A service inherits nothing from this shell. What the file holds stays, unless it is set here."""
    file, given = folder.path / SETTINGS, given_settings(os.environ)
    lines = ["# The desk's settings, as NAME=value. After a change: sudo systemctl restart helpdesk"]
    if file.exists():
        lines = [line for line in file.read_text("utf-8").splitlines() if line.split("=")[0] not in given]
    lines += [name + '="' + re.sub(r'([\\"$`])', r"\\\1", value) + '"' for name, value in given.items()]
    folder.write(SETTINGS, "".join(f"{line}\n" for line in lines))


def _place(folder: DataFolder) -> str:
    return str(folder.path.resolve()).replace("%", "%%")


def _word(text: str) -> str:
    """systemd reads % as a specifier and $ as a variable, even between quotes."""
    return '"' + re.sub(r"[%$\\]", r"\g<0>\g<0>", text).replace('"', r"\"") + '"'


def _as_root(*command: str) -> None:
    if subprocess.run(command if os.geteuid() == 0 else ("sudo", *command)).returncode:
        raise Invalid(f"The service was not started, because `{' '.join(command)}` failed.")
