import argparse
from pathlib import Path
from uuid import uuid4

from infra.cli import target
from infra.local import demo
from infra.local.folder import DataFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=demo.KINDS)
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="default: the desk served last")


async def run(arguments: argparse.Namespace) -> None:
    # Always a data folder, never the database that the environment names.
    arguments.data_dir = DataFolder.existing(arguments.data_dir).path
    async with target.services(arguments) as services:
        print(await demo.token(services, arguments.kind, uuid4()))
