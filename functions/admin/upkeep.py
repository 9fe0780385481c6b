"""Keeping many articles right: changing several at once, scans to confirm, and articles that disagree."""

from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from functions.admin import selection
from functions.admin.disagreements import findings
from shared.core.errors import NotFound
from shared.http import Call


async def change_articles(call: Call, body: selection.BulkChange) -> selection.Changed:
    """Change the settings of several articles, or delete them, in every language."""
    return await selection.change(call.services, body, call.member.id)


async def read_scan(call: Call, id: str, page: Annotated[int, Field(ge=1, le=1000)]) -> Response:
    """Fetch a page of the scan that an article was read from, as a JPEG."""
    sql = "select jpeg from helpdesk.scans where article_id = %s and page = %s"
    if not (row := await call.services.db.one(sql, (id, page))):
        raise NotFound
    return Response(row["jpeg"], media_type="image/jpeg")


async def list_disagreements(call: Call) -> findings.DisagreementList:
    """List articles in use that disagree with each other or the contacts, or whose dates have all passed."""
    return await findings.current(call.services)


async def dismiss_disagreement(call: Call, key: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]) -> None:
    """Say that nothing is wrong. It is listed again if one of its figures changes."""
    await findings.dismiss(call.services, key)
