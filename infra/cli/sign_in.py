import argparse
import sys

from infra.cli import target
from shared.core.errors import Invalid, Problem
from shared.members import codes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "email", metavar="EMAIL", help="whoever opens the link is signed in with this address"
    )
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> None:
    try:
        address = codes.mailbox(arguments.email)
    except Problem:
        raise Invalid(f"{arguments.email!r} is not a plain e-mail address.") from None
    async with target.services(arguments) as services:
        print(await codes.link(services, address))
    print(f"It signs in {address} once, within {codes.LINK_MINUTES} minutes.", file=sys.stderr)
