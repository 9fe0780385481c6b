"""Groups new missed questions on a schedule, so that the admins' screens open quickly."""

from shared.features.dashboard import counts
from shared.features.learning import collector
from shared.services import Services


async def run(services: Services, seconds: float) -> dict[str, int]:
    return {
        "days_counted": await counts.keep_recent(services),
        "phrasings_grouped": await collector.catch_up(services, seconds, mend=True),
    }
