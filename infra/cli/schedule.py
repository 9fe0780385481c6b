import argparse
import os

from infra.cli import target
from infra.crons import EVERY_MINUTES
from infra.deploy import pg_cron, qstash
from shared.core.errors import Invalid

add_arguments = target.add_arguments


async def run(arguments: argparse.Namespace) -> None:
    async with target.services(arguments) as services:
        settings = services.settings
        address = settings.helpdesk_url
        if not address or not settings.cron_secret:
            raise Invalid("Set HELPDESK_URL and CRON_SECRET to the values that the deployed desk has.")
        # No function needs these two, so they are not among the settings that are deployed.
        if token := os.environ.get("QSTASH_TOKEN"):
            await qstash.schedule(
                settings, os.environ.get("QSTASH_URL") or "https://qstash.upstash.io", token
            )
            print(f"QStash will call {address} hourly, and every {qstash.ALERT_MINUTES} minutes for alerts.")
        else:
            await pg_cron.schedule(services)
            print(
                f"The database will call {address} hourly, and within {EVERY_MINUTES} minutes if work waits."
            )
