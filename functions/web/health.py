from pathlib import Path
from typing import Annotated, Any

from starlette.responses import Response

from shared.features import status
from shared.http import Call

_OPENAPI = Path(__file__).with_name("openapi.json")


async def read_health(call: Call) -> Annotated[Response, status.Health]:
    """Check the desk. The status is 503 when the database is down."""
    health = await status.health(call.services)
    return Response(health.model_dump_json(), 200 if health.database else 503, media_type="application/json")


async def read_openapi(call: Call) -> Annotated[Response, dict[str, Any]]:
    """Read this document."""
    return Response(_OPENAPI.read_bytes(), media_type="application/json")
