"""Sharing a letter's summary on the public map."""

from typing import Annotated
from uuid import UUID

from starlette.responses import Response

from functions.letters import editing, public_map
from functions.letters.guards import own_conversation, require
from shared.features.civic import reports
from shared.http import Call
from shared.members import edits


async def share_report(call: Call, id: UUID, body: public_map.SharedReport) -> reports.Report:
    """Offer a finished letter's summary for the map. It is public once staff have approved it."""
    require(call.services.desk.features.map)
    await own_conversation(call, id)
    draft = await editing.finished(call.services, id)
    return await public_map.share(call.services, call.member, id, draft.letter, body)


async def withdraw_report(call: Call, id: UUID) -> None:
    """Take the report off the map, and delete it."""
    require(call.services.desk.features.map)
    await own_conversation(call, id)
    await public_map.withdraw(call.services, id)


async def read_feed(call: Call) -> Annotated[Response, public_map.FeatureCollection]:
    """Read the approved reports as GeoJSON, the latest first."""
    require(call.services.desk.features.map)
    await edits.refresh(call.services)  # The dates are in the desk's time zone.
    feed = await public_map.feed(call.services)
    # Not cached, so that a withdrawal holds at once.
    headers = {"Access-Control-Allow-Origin": "*"}
    return Response(feed, headers=headers, media_type="application/geo+json")
