import argparse
from pathlib import Path

from infra.backup import restore
from infra.cli import target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="made by `helpdesk backup`")
    parser.add_argument("--replace", action="store_true", help="discard the desk that the database holds now")
    target.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    with target.settings(arguments) as settings:
        restore(settings.database_url, arguments.file, replace=arguments.replace)
    print(f"Restored {arguments.file}.")
