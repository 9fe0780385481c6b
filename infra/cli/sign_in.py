import argparse
import sys

from functions.conversations import codes
from infra.cli import target
from shared.core.errors import Invalid, Problem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "email", metavar="EMAIL", help="whoever opens the link is signed in with this address"
    )
    target.add_arguments(parser)


def mailbox(given: str) -> str:
    try:
        return codes.mailbox(given)
    except Problem:
        raise Invalid(f"{given!r} is not a plain e-mail address.") from None


async def run(arguments: argparse.Namespace) -> None:
    address = mailbox(arguments.email)
    async with target.services(arguments) as services:
        print(await codes.link(services, address))
    print(f"It signs in {address} once, within {codes.LINK_MINUTES} minutes.", file=sys.stderr)
