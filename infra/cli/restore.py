import argparse
import shlex
import shutil
from pathlib import Path

from infra.backup import restore
from infra.cli import target
from infra.local import nightly
from infra.local.folder import DataFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a nightly backup, or one made by `helpdesk backup`")
    parser.add_argument("--replace", action="store_true", help="discard the desk that the database holds now")
    target.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    folder = DataFolder(arguments.data_dir) if arguments.data_dir else None
    with nightly.unpacked(arguments.file) as (database, desk):
        if folder is None or folder.environment():
            with target.settings(arguments) as settings:
                restore(settings.database_url, database, replace=arguments.replace)
            print(f"Restored {arguments.file}.")
            return
        # The folder's own database, whatever this shell's DATABASE_URL names.
        with folder.claimed(), folder.servers({}) as environment:
            restore(environment["DATABASE_URL"], database, replace=arguments.replace)
            if desk:
                folder.make_public()
                shutil.copytree(desk, folder.desk, dirs_exist_ok=True)
    serve = f"helpdesk serve --public URL --data-dir {shlex.quote(str(folder.path))}"
    print(f"Restored {arguments.file}. Start it with: {serve}{'' if desk else ' --desk ITS_DESK'}")
