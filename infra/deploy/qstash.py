"""Has Upstash's QStash call the crons, where neither the platform nor the database will.

https://upstash.com/docs/qstash/features/schedules
"""

import hashlib

import httpx

from infra.crons import CRONS
from shared.core.errors import Invalid
from shared.core.settings import Settings

# QStash cannot see whether work waits, and each call uses some of a free plan's processor time.
ALERT_MINUTES = 15
_WORK_SECONDS = 60


async def schedule(settings: Settings, url: str, token: str) -> None:
    """Safe to run again: a schedule replaces the one with its id."""
    desk = hashlib.sha256(settings.helpdesk_desk.encode()).hexdigest()[:8]
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=20) as client:
        for cron in CRONS:
            address = (
                f"{settings.helpdesk_url.rstrip('/')}{cron.full_path}?seconds={_WORK_SECONDS}&if_due=true"
            )
            headers = {
                "Upstash-Schedule-Id": f"helpdesk-{desk}-{cron.function}",
                "Upstash-Cron": f"*/{ALERT_MINUTES} * * * *" if cron.function == "maintain" else "0 * * * *",
                "Upstash-Method": "GET",
                "Upstash-Retries": "0",
                "Upstash-Forward-Authorization": f"Bearer {settings.cron_secret}",
            }
            try:
                reply = await client.post(f"{url.rstrip('/')}/v2/schedules/{address}", headers=headers)
            except httpx.HTTPError as error:
                raise Invalid(f"QStash does not answer: {type(error).__name__}. Check QSTASH_URL.") from None
            if reply.is_error:
                raise Invalid(f"QStash refused: {reply.text[:200]}. Check QSTASH_URL and QSTASH_TOKEN.")
