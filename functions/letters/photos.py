"""Photos sent as evidence."""

from uuid import UUID

from starlette.responses import Response

from functions.letters import album
from functions.letters.guards import own_conversation, require
from shared.core.errors import Problem
from shared.features.civic.letters import dossier
from shared.features.civic.photos import store
from shared.http import Call


async def add_photo(call: Call, id: UUID) -> store.Photo:
    """Add a JPEG, PNG or WebP photo, sent as the multipart field `file`. A repeat is stored once."""
    require(call.services.desk.features.evidence)
    await own_conversation(call, id)
    photo = await album.add(call.services, call.member.id, id, await _file(call))
    await dossier.mark_used(call.services, id, call.say("letter_chat.photo_added"))
    return photo


async def _file(call: Call) -> bytes:
    try:
        async with call.files() as files:
            if len(files) > 1:
                raise Problem(400, "invalid_request", cause="Send one photo at a time.")
            return await files[0].read()
    except Problem as problem:
        # The error should state the size limit of a photo, not that of the whole request.
        if problem.status == 413:
            raise Problem(413, "photo_size", megabytes=album.MAX_MEGABYTES) from None
        raise


async def read_photo(call: Call, id: UUID) -> Response:
    """Fetch a photo as a JPEG. Only its owner and staff can."""
    require(call.services.desk.features.evidence)
    return Response(await album.jpeg(call.services, call.member, id), media_type="image/jpeg")


async def delete_photo(call: Call, id: UUID) -> None:
    """Delete a photo."""
    require(call.services.desk.features.evidence)
    await album.delete(call.services, call.member.id, id)
