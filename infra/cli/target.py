"""Which desk a command works on: the one in a local data folder, or the one that the environment names."""

import argparse
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psycopg

from infra.local.folder import DataFolder
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.members import edits
from shared.services import Services


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir",
        type=Path,
        metavar="DIR",
        help="a local data folder (default: the database at DATABASE_URL if set, else the desk served last)",
    )


@asynccontextmanager
async def services(arguments: argparse.Namespace) -> AsyncIterator[Services]:
    with settings(arguments) as chosen:
        opened = Services(chosen)
        try:
            # Some commands exist to mend or report a database or a desk that cannot be read.
            with suppress(psycopg.Error, Invalid):
                await edits.refresh(opened)
            yield opened
        except (psycopg.errors.UndefinedTable, psycopg.errors.InvalidSchemaName) as error:
            raise Invalid("The database lacks the desk's tables. Run `helpdesk migrate`.") from error
        finally:
            await opened.close()


@contextmanager
def settings(arguments: argparse.Namespace) -> Iterator[Settings]:
    if local := folder(arguments):
        with local.borrowed() as environment:
            yield Settings.read(environment)
    else:
        yield Settings.read()


def folder(arguments: argparse.Namespace) -> DataFolder | None:
    if arguments.data_dir is None and os.environ.get("DATABASE_URL"):
        return None
    return DataFolder.existing(arguments.data_dir)
