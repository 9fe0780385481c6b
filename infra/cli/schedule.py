import argparse

from infra.cli import target
from infra.crons import EVERY_MINUTES
from infra.deploy import pg_cron

add_arguments = target.add_arguments


async def run(arguments: argparse.Namespace) -> None:
    async with target.services(arguments) as services:
        await pg_cron.schedule(services)
        address = services.settings.helpdesk_url
        print(f"The database will call {address} hourly, and within {EVERY_MINUTES} minutes when work waits.")
