"""A conversation's letter: offered, started, filled in by the model, and read."""

from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import Field, computed_field

from shared.ai import tiers
from shared.core.desk import Desk
from shared.core.models import Model
from shared.features.civic.letters import layout
from shared.features.civic.letters.letter import Letter, Needed
from shared.members.members import Member
from shared.services import Services

STORED = """
    select letter, edited, (select count(*) from helpdesk.photos where conversation_id = %(id)s) as photos
    from helpdesk.letters where conversation_id = %(id)s
"""


class LetterDraft(Model):
    letter: Letter
    edited: list[str] = Field(description="The fields that the member has set. The assistant leaves them.")
    missing: list[Needed] = Field(description="The letter is finished when this is empty.")
    preview: list[layout.LetterBlock]

    @computed_field(description="Null until the letter is finished.")  # type: ignore[prop-decorator]
    @property
    def whatsapp(self) -> str | None:
        return None if self.missing else layout.whatsapp(self.preview)


def assisted(services: Services) -> bool:
    """Whether a model is set up to draft. Without one, a letter is filled in by hand."""
    return tiers.forced_tier(services, 0) in (None, 1)


def blank(services: Services, member: Member, language: str) -> Letter:
    """All that is known before the member has said anything."""
    sender, recipient = (member.name or "")[:400], services.desk.letter_recipient[:400]
    return Letter(language=language, date=services.today, sender=sender, recipient=recipient)


async def offer(services: Services, conversation_id: UUID, question_id: UUID | None) -> None:
    """Record that the reply to this message offers a draft."""
    await services.db.run(
        """insert into helpdesk.letter_offers
           select conversation_id, id from helpdesk.messages
           where conversation_id = %s and id = %s for key share
           on conflict (conversation_id) do update set question_id = excluded.question_id""",
        (conversation_id, question_id),
    )


async def start(services: Services, conversation_id: UUID, letter: Letter) -> None:
    """Call this only on the member's agreement. A letter that is already there stays."""
    await services.db.run(
        """insert into helpdesk.letters (conversation_id, letter)
           select id, %s from helpdesk.conversations where id = %s for key share on conflict do nothing""",
        (Jsonb(letter.model_dump(mode="json")), conversation_id),
    )


async def find(services: Services, conversation_id: UUID) -> LetterDraft | None:
    row = await services.db.one(STORED, {"id": conversation_id})
    return from_stored(services.desk, **row) if row else None


def from_stored(desk: Desk, letter: dict[str, Any], edited: list[str], photos: int) -> LetterDraft:
    valid = Letter(**letter)
    preview = layout.blocks(desk, valid, photos)
    return LetterDraft(letter=valid, edited=edited, missing=valid.missing, preview=preview)


async def fill_in(services: Services, conversation_id: UUID, fields: dict[str, Any]) -> Letter | None:
    """Store the model's checked fields, except any that the member has edited, even a moment ago."""
    stored = await services.db.value(
        """update helpdesk.letters set letter = letter || (%s - edited)
           where conversation_id = %s returning letter""",
        (Jsonb(fields), conversation_id),
    )
    return Letter(**stored) if stored else None
