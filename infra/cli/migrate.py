import argparse

from infra.cli import sign_in, target
from infra.migrate import migrate
from shared.members import members


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--admin", metavar="EMAIL", help="also make this mailbox an admin")
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> None:
    admin = arguments.admin and sign_in.mailbox(arguments.admin)
    async with target.services(arguments) as services:
        for name in migrate(services.settings.database_url):
            print(f"Applied {name}")
        print("The database is up to date.")
        if admin:
            await members.save(services, members.MemberEntry(email=admin, role="admin"))
            print(f"{admin} is an admin, from when they sign in through that mailbox.")
