"""What an admin does with the reports that members offer for the public map."""

from uuid import UUID

from shared.core.errors import NotFound
from shared.core.models import Model
from shared.core.paging import Paging
from shared.features.civic.reports import REPORT_COLUMNS, Report, Status, refuse_personal_details
from shared.services import Services


class ReportFilter(Paging):
    status: Status = "pending"


class ReportPage(Model):
    reports: list[Report]
    next_offset: int | None


async def reword(services: Services, id: UUID, summary: str) -> Report:
    """It gets a new id, so that nobody approves it on the strength of the words it had before."""
    refuse_personal_details(summary)
    return await _change(services, id, "id = gen_random_uuid(), summary = %s", summary)


async def page(services: Services, wanted: ReportFilter) -> ReportPage:
    """The latest first."""
    rows = await services.db.all(
        f"""select {REPORT_COLUMNS} from helpdesk.reports where status = %s
            order by consented_at desc, id limit %s offset %s""",
        (wanted.status, wanted.limit + 1, wanted.offset),
    )
    return ReportPage(
        reports=[Report(**row) for row in rows[: wanted.limit]], next_offset=wanted.next_offset(rows)
    )


async def decide(services: Services, id: UUID, status: Status) -> Report:
    return await _change(services, id, "status = %s", status)


async def _change(services: Services, id: UUID, assignment: str, value: str) -> Report:
    row = await services.db.one(
        f"update helpdesk.reports set {assignment} where id = %s returning {REPORT_COLUMNS}", (value, id)
    )
    if row is None:
        raise NotFound("That report has been changed or withdrawn.")
    return Report(**row)
