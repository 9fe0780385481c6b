"""The hand-over's scheduled work. Runs may overlap, and one bad row holds up no other."""

import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from uuid import UUID

from shared import log
from shared.alerts import receipts, sending
from shared.errors import DatabaseDown
from shared.handover import escalations
from shared.services import Services

_BATCH = 500
_SEND_SECONDS = 6


async def run(services: Services, seconds: float) -> dict[str, int]:
    deadline = time.monotonic() + seconds

    async def each(ids: list[UUID], step: Callable[[Services, UUID], Awaitable[int]]) -> int:
        done = 0
        for id in ids:
            if time.monotonic() >= deadline:
                break
            try:
                done += await step(services, id)
            except DatabaseDown:
                raise
            except Exception as error:
                log.failure("upkeep_failed", error, id=id)
        return done

    async def send(services: Services, alert: UUID) -> int:
        return await sending.send(services, alert, min(_SEND_SECONDS, max(deadline - time.monotonic(), 2)))

    await receipts.apply(services)
    report = {
        "reminders": await each(await _unanswered(services), _remind),
        "handed_back": await each(await _silent(services), escalations.lapse),
        "alerts_sent": await each(await sending.due(services, _BATCH), send),
    }
    await _forget(services)
    return report


async def _unanswered(services: Services) -> list[UUID]:
    wait = timedelta(minutes=services.desk.limits.remind_after_minutes)
    rows = await services.db.all(
        """select id from helpdesk.escalations
           where closed_at is null and status = 'pending' and reminded_at is null and created_at <= %s
           order by priority, created_at limit %s""",
        (services.now() - wait, _BATCH),
    )
    return [row["id"] for row in rows]


async def _remind(services: Services, escalation: UUID) -> int:
    return await services.db.run(
        """with waiting as (
               update helpdesk.escalations set reminded_at = %(now)s
               where id = %(id)s and status = 'pending' and reminded_at is null
                 and helpdesk.lock_conversation(conversation_id) returning conversation_id)
           select helpdesk.alert_staff('reminder', conversation_id, null, %(now)s) from waiting""",
        {"id": escalation, "now": services.now()},
    )


async def _silent(services: Services) -> list[UUID]:
    rows = await services.db.all(
        "select id from helpdesk.conversations where with_staff_until <= %s limit %s",
        (services.now(), _BATCH),
    )
    return [row["id"] for row in rows]


async def _forget(services: Services) -> None:
    """Receipts, and alerts that belong to no conversation, are of use only for a while."""
    await services.db.run(
        """with receipts as (
               delete from helpdesk.whatsapp_receipts where created_at < %(now)s - interval '2 days')
           delete from helpdesk.alerts
           where conversation_id is null and due_at < %(now)s - interval '90 days'""",
        {"now": services.now()},
    )
