"""A conversation's letter."""

import asyncio
from typing import Literal
from uuid import UUID

from pydantic import Field
from starlette.responses import Response

from functions.letters import editing
from functions.letters.guards import own_conversation, require
from shared.core.models import Model
from shared.features.civic.letters import dossier, drafts
from shared.features.civic.letters.letter import LetterEdit
from shared.features.civic.photos import store
from shared.http import Call
from shared.members.members import scope_of
from shared.text import wording


class Agreement(Model):
    agreed: Literal[True] = Field(description="The member has asked for a letter, and agreed to a draft.")


async def read_attachments(call: Call, id: UUID) -> dossier.Dossier:
    """Read a conversation's list of photos, its letter with the preview, and its report on the map."""
    features = call.services.desk.features
    require(features.evidence or features.letters)
    await own_conversation(call, id)
    return await dossier.read(call.services, id)


async def start_letter(call: Call, id: UUID, body: Agreement) -> drafts.LetterDraft:
    """Start the conversation's letter, or return the one that it has."""
    await _allow(call, id)
    await drafts.start(call.services, id, drafts.blank(call.services, call.member, call.language))
    await dossier.mark_used(call.services, id, call.say("letter_chat.started"))
    return await editing.read(call.services, id)


async def edit_letter(call: Call, id: UUID, body: LetterEdit) -> drafts.LetterDraft:
    """Change fields of the letter, or the rules that it cites."""
    await _allow(call, id)
    language = call.language
    call.choose_language(body.language)  # Refuses one that the desk lacks.
    call.chosen_language = language
    draft = await editing.edit(call.services, scope_of(call.services, call.member), id, body)
    await dossier.mark_used(call.services, id, call.say("letter_chat.started"))
    return draft


async def discard_letter(call: Call, id: UUID) -> None:
    """Discard the letter, and withdraw its report."""
    await _allow(call, id)
    await editing.discard(call.services, id)


async def download_letter(call: Call, id: UUID) -> Response:
    """Fetch the finished letter as a PDF, with the photos attached."""
    from functions.letters import pdf

    await _allow(call, id)
    services = call.services
    draft, photos = await asyncio.gather(editing.finished(services, id), store.jpegs(services, id))
    say = wording.of(services.desk, draft.letter.language)
    content = await asyncio.to_thread(pdf.render, say, draft.letter, draft.preview, photos)
    disposition = f'attachment; filename="letter-{draft.letter.date}.pdf"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type="application/pdf")


async def _allow(call: Call, id: UUID) -> None:
    require(call.services.desk.features.letters)
    await own_conversation(call, id)
