import argparse

from infra.cli import target
from infra.migrate import migrate

add_arguments = target.add_arguments


def run(arguments: argparse.Namespace) -> None:
    with target.settings(arguments) as settings:
        for name in migrate(settings.database_url):
            print(f"Applied {name}")
    print("The database is up to date.")
