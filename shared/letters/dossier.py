"""All that is attached to a conversation, for its owner's screen and for staff."""

import asyncio
from uuid import UUID

from shared import reports
from shared.letters import drafts
from shared.models import Model
from shared.photos import store
from shared.services import Services


class Dossier(Model):
    photos: list[store.Photo]
    draft: drafts.Draft | None
    report: reports.Report | None


async def read(services: Services, conversation_id: UUID) -> Dossier:
    photos, draft, report = await asyncio.gather(
        store.listed(services, conversation_id),
        drafts.find(services, conversation_id),
        reports.of_conversation(services, conversation_id),
    )
    return Dossier(photos=photos, draft=draft, report=report)
