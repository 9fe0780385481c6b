from shared.features import status
from shared.http import Call


async def read_ai_status(call: Call) -> status.AIStatus:
    """Read the tier, failures, cache, backlog and last scheduled runs."""
    return await status.ai_status(call.services)
