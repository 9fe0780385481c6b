"""Reports on the public map: shared by a member, approved by staff, and shown with no name or photo."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field

from shared.core.errors import Problem
from shared.core.models import Model, Text
from shared.features.civic import personal_details
from shared.features.civic.letters.letter import one_line
from shared.services import Services

Status = Literal["pending", "approved", "rejected"]


REPORT_COLUMNS = "id, conversation_id, summary, latitude, longitude, status, consented_at"


class Summary(Model):
    summary: Annotated[Text, AfterValidator(one_line), Field(min_length=1, max_length=300)]


class Report(Model):
    id: UUID
    conversation_id: UUID
    summary: str
    latitude: float
    longitude: float
    status: Status
    consented_at: datetime


def refuse_personal_details(summary: str) -> None:
    if found := personal_details.find(summary):
        raise Problem(400, "report_personal", found=found)


async def of_conversation(services: Services, conversation_id: UUID) -> Report | None:
    row = await services.db.one(
        f"select {REPORT_COLUMNS} from helpdesk.reports where conversation_id = %s", (conversation_id,)
    )
    return Report(**row) if row else None
