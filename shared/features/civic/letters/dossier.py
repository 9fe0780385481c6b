"""All that is attached to a conversation, for its owner's screen and for staff."""

import asyncio
from uuid import UUID

from shared.core.models import Model
from shared.features.civic import reports
from shared.features.civic.letters import drafts
from shared.features.civic.photos import store
from shared.services import Services


class Dossier(Model):
    photos: list[store.Photo]
    draft: drafts.LetterDraft | None
    report: reports.Report | None


async def read(services: Services, conversation_id: UUID) -> Dossier:
    photos, draft, report = await asyncio.gather(
        store.listed(services, conversation_id),
        drafts.find(services, conversation_id),
        reports.of_conversation(services, conversation_id),
    )
    return Dossier(photos=photos, draft=draft, report=report)


async def mark_used(services: Services, conversation_id: UUID, notice: str) -> None:
    """Count work on an attachment as use. A conversation is listed only once it has a message: `notice`."""
    await services.db.run(
        """with used as (
               update helpdesk.conversations set updated_at = greatest(updated_at, %(now)s), deletes_at = null
               where id = %(id)s returning language, message_count)
           insert into helpdesk.messages (conversation_id, role, content, language, created_at)
           select %(id)s, 'system', %(notice)s, language, %(now)s from used where message_count = 0""",
        {"id": conversation_id, "notice": notice, "now": services.now()},
    )
