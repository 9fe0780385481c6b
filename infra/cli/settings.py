import argparse
import os
import secrets
from pathlib import Path

from shared.core import desk as desks
from shared.core.errors import Invalid

_TEMPLATE = Path(__file__).parent.parent / "deploy" / "settings.env"
_FILE = Path(".env")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("desk", metavar="DESK", help="the desk's folder name in seeds/")


def run(arguments: argparse.Namespace) -> None:
    name = Path(arguments.desk).name
    if not (desks.SEEDS / name / "desk.toml").exists():
        raise Invalid(f"There is no desk in seeds/{name}. Make it with `helpdesk init seeds/{name}`.")
    if _FILE.exists():
        raise Invalid(f"{_FILE} already exists. New secrets would sign everybody out, so edit that file.")
    text = _TEMPLATE.read_text("utf-8").replace("HELPDESK_DESK=bma", f"HELPDESK_DESK={name}")
    for secret in ("CRON_SECRET", "HELPDESK_SECRET"):
        text = text.replace(f"\n{secret}=", f"\n{secret}={secrets.token_hex(32)}")
    with open(_FILE, "x", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(text)
    print(f"Made {_FILE}, with its secrets. Fill in the rest, then run:")
    print("uv run --env-file .env helpdesk migrate --admin YOUR_EMAIL")
