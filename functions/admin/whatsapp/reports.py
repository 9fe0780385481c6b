"""Delivery reports, for alerts and for messages to members. They come late, twice or out of order."""

from contextlib import suppress
from uuid import UUID

from functions.admin.whatsapp.envelope import Failure, Report
from shared.alerts import receipts, sending
from shared.alerts.outcome import detail
from shared.alerts.whatsapp.sender import FAULTS
from shared.conversations.whatsapp import outbox
from shared.services import Services

_FALLBACK_SECONDS = 4
_STATUSES = {"failed": "failed", "delivered": "delivered", "read": "delivered", "played": "delivered"}

_STORE = """
    insert into helpdesk.whatsapp_receipts as old (provider_id, status, detail, created_at, fault, code, read)
    values (%s, %s, %s, %s, %s, %s, %s)
    on conflict (provider_id) do update
    set status = 'delivered', detail = null, fault = null, code = null, read = old.read or excluded.read
    where excluded.status = 'delivered'
"""


async def take(services: Services, report: Report) -> None:
    if not (id := report.gs_id or report.id):
        return
    with suppress(ValueError):
        await outbox.confirm(services, UUID(report.attempt), id)
    if report.status not in _STATUSES:
        return
    failed = report.status == "failed"
    why = report.errors[0] if failed and report.errors else Failure()
    fault = FAULTS.get(why.code, "other") if failed else None
    said, read = detail(why.code, why.title or why.reason) or None, report.status in ("read", "played")
    await services.db.run(_STORE, (id, _STATUSES[report.status], said, services.now(), fault, why.code, read))
    await outbox.apply_reports(services, id)
    for alert in await receipts.apply(services, id):
        await sending.send(services, alert, _FALLBACK_SECONDS)
