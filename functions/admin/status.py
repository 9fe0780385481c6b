from functions.admin import ai_status
from shared.http import Call


async def read_ai_status(call: Call) -> ai_status.AIStatus:
    """Read the tier, failures, cache, backlog and last scheduled runs."""
    return await ai_status.ai_status(call.services)
