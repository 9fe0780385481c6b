"""Approving reports for the public map, and seeing what a member has attached to a conversation."""

from uuid import UUID

from functions.admin import moderation
from shared.core.errors import NotFound
from shared.features.civic import reports
from shared.features.civic.letters import dossier
from shared.http import Call


async def inspect_attachments(call: Call, id: UUID) -> dossier.Dossier:
    """Read a member's photos, letter and report."""
    return await dossier.read(call.services, id)


async def list_reports(call: Call, query: moderation.ReportFilter) -> moderation.ReportPage:
    """List the reports for the map that have one status, the latest first."""
    _require_map(call)
    return await moderation.page(call.services, query)


async def approve_report(call: Call, id: UUID) -> reports.Report:
    """Show a report on the public map."""
    _require_map(call)
    return await moderation.decide(call.services, id, "approved")


async def reject_report(call: Call, id: UUID) -> reports.Report:
    """Keep a report off the public map, or take it down."""
    _require_map(call)
    return await moderation.decide(call.services, id, "rejected")


async def reword_report(call: Call, id: UUID, body: reports.Summary) -> reports.Report:
    """Change a report's summary. It keeps its status, and gets a new id."""
    _require_map(call)
    return await moderation.reword(call.services, id, body.summary)


def _require_map(call: Call) -> None:
    if not call.services.desk.features.map:
        raise NotFound("This desk has no map.")
