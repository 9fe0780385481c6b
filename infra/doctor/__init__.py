"""Checks a desk's settings and services, with a real call wherever one can be made."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence

from infra.doctor import alerts, database, desk, languages, services, sign_in, whatsapp
from infra.doctor.findings import Finding, broken
from shared.services import Services

Check = Callable[[Services], AsyncIterator[Finding]]

CHECKS: dict[str, Check] = {
    "Desk": desk.check,
    "Languages": languages.check,
    "Database": database.check,
    "Redis": services.redis,
    "Models": services.models,
    "Sign-in": sign_in.check,
    "Alerts": alerts.check,
    "WhatsApp": whatsapp.check,
    "Site": services.site,
}
_PATIENCE_SECONDS = 60


async def examine(opened: Services, checks: dict[str, Check]) -> dict[str, Sequence[Finding]]:
    results = await asyncio.gather(*(_findings(check, opened) for check in checks.values()))
    return dict(zip(checks, results, strict=True))


async def _findings(check: Check, opened: Services) -> list[Finding]:
    found = []
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            async for finding in check(opened):
                found.append(finding)
    except Exception as error:  # One check's surprise must not hide what the others found.
        cause = str(error).partition("\n")[0] or type(error).__name__
        found.append(broken(f"The check could not finish: {cause}", "Mend any other failure, and try again."))
    return found
