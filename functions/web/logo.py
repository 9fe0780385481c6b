"""The desk's logo: the one that an admin uploaded, or else the usual one in the desk's colour."""

from contextlib import suppress

from starlette.responses import Response

from functions.web import files
from shared.core import palette
from shared.core.errors import DatabaseDown
from shared.http import Call
from shared.members import edits


async def read_logo(call: Call) -> Response:
    """The logo, as a round picture."""
    services = call.services
    await edits.refresh(services)
    with suppress(DatabaseDown):
        if services.desk.logo and (picture := await services.db.value("select logo from helpdesk.desk")):
            return files.respond(call.request, picture, "image/png")
    return files.respond(
        call.request, coloured(files.read("icon.svg"), services.desk.colour), "image/svg+xml"
    )


def coloured(source: str, colour: str) -> str:
    """With the usual colour replaced by a shade that white stands out on."""
    return source.replace(palette.USUAL, palette.of(colour).light.accent)
