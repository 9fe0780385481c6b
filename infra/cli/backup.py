import argparse
from pathlib import Path

from infra.backup import backup
from infra.cli import target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a new file, such as 2030-01-31.dump")
    target.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    with target.settings(arguments) as settings:
        backup(settings.database_url, arguments.file)
    print(f"Saved {arguments.file}. It holds members' conversations, so keep it private.")
