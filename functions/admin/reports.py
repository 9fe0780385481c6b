"""Approving reports for the public map, and seeing what a member has attached to a conversation."""

from uuid import UUID

from shared import reports
from shared.conversations import Paging
from shared.errors import NotFound
from shared.http import Call
from shared.letters import dossier
from shared.models import Model


class ReportFilter(Paging):
    status: reports.Status = "pending"


class ReportPage(Model):
    reports: list[reports.Report]
    next_offset: int | None


async def inspect_attachments(call: Call, id: UUID) -> dossier.Dossier:
    """Read a member's photos, letter and report."""
    return await dossier.read(call.services, id)


async def list_reports(call: Call, query: ReportFilter) -> ReportPage:
    """List the reports for the map that have one status, the latest first."""
    _require_map(call)
    found = await reports.page(call.services, query.status, query.limit + 1, query.offset)
    return ReportPage(reports=found[: query.limit], next_offset=query.next_offset(found))


async def approve_report(call: Call, id: UUID) -> reports.Report:
    """Show a report on the public map."""
    _require_map(call)
    return await reports.decide(call.services, id, "approved")


async def reject_report(call: Call, id: UUID) -> reports.Report:
    """Keep a report off the public map, or take it down."""
    _require_map(call)
    return await reports.decide(call.services, id, "rejected")


def _require_map(call: Call) -> None:
    if not call.services.desk.features.map:
        raise NotFound("This desk has no map.")
