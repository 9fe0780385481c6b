"""The scheduled work of this package."""

from shared.services import Services


async def run(services: Services, seconds: float) -> dict[str, int]:
    return {}
