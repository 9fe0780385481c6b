"""The hand-over's scheduled work. Runs may overlap, and one bad row holds up no other."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import UUID

from shared.alerts import receipts, sending
from shared.conversations.handover import escalations
from shared.conversations.handover.change import changing, patience
from shared.core import log
from shared.core.errors import DatabaseDown, NotFound
from shared.services import Services

_BATCH = 500
_SEND_SECONDS = 6

# One reminder for each wait. An escalation whose assignee left the staff gets it at once.
_UNANSWERED = """helpdesk.escalations e
    where closed_at is null and (returned or helpdesk.unanswered_since(e) <= %(now)s - %(patience)s)
      and (reminded_at is null or reminded_at < helpdesk.unanswered_since(e))"""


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
        "handed_back": await each(await _silent(services), escalations.lapse),
        "reminders": await each(await _unanswered(services), _remind),
        "alerts_sent": await each(await _due(services, _BATCH), send),
    }
    await _forget(services)
    return report


async def _unanswered(services: Services) -> list[UUID]:
    rows = await services.db.all(
        f"select id from {_UNANSWERED} order by priority, created_at limit {_BATCH}",
        {"now": services.now(), "patience": patience(services)},
    )
    return [row["id"] for row in rows]


async def _remind(services: Services, escalation: UUID) -> bool:
    with suppress(NotFound):  # The conversation was deleted meanwhile.
        async with changing(services, None, escalation=escalation) as change:
            if await change.run(
                f"select true from {_UNANSWERED} and id = %(escalation)s", patience=patience(services)
            ):
                await change.remind()
                return True
    return False


async def _silent(services: Services) -> list[UUID]:
    rows = await services.db.all(
        "select id from helpdesk.conversations where with_staff_until <= %s limit %s",
        (services.now(), _BATCH),
    )
    return [row["id"] for row in rows]


async def _forget(services: Services) -> None:
    """Receipts, and what belongs to no conversation, are of use only for a while."""
    await services.db.run(
        """with receipts as (
               delete from helpdesk.whatsapp_receipts where created_at < %(now)s - interval '2 days'),
           traces as (
               delete from helpdesk.deleted_conversations where handled_at < %(now)s - interval '90 days')
           delete from helpdesk.alerts
           where conversation_id is null and due_at < %(now)s - interval '90 days'""",
        {"now": services.now()},
    )


async def _due(services: Services, limit: int) -> list[UUID]:
    """The alerts that have something to send now, urgent ones first."""
    rows = await services.db.all(
        """select a.id from helpdesk.deliveries d join helpdesk.alerts a on a.id = d.alert_id
           where d.status = 'queued' and d.next_try_at <= %s
           group by a.id order by a.kind = 'urgent' desc, min(d.next_try_at) limit %s""",
        (services.now(), limit),
    )
    return [row["id"] for row in rows]
