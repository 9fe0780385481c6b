"""What became of each alert, and the test that staff can send themselves."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from shared.alerts import sending
from shared.alerts.outcome import Channel
from shared.core.models import Model
from shared.core.paging import Paging
from shared.services import Services

_TEST_SECONDS = 6


class Delivery(Model):
    to: str
    channel: Channel
    status: Literal["queued", "standby", "accepted", "delivered", "failed", "not_set_up", "cancelled"]
    detail: str | None
    attempts: int
    next_try_at: datetime


class Alert(Model):
    id: UUID
    kind: Literal[
        "escalation", "reminder", "urgent", "assigned", "member_wrote", "unread_reply", "test", "operator"
    ]
    conversation_id: UUID | None
    due_at: datetime
    deliveries: list[Delivery]


class AlertPage(Model):
    alerts: list[Alert]
    next_offset: int | None


async def about(services: Services, conversation: UUID) -> list[Alert]:
    return await _read(services, "conversation_id = %(id)s", Paging(limit=20), id=conversation)


async def page(services: Services, paging: Paging) -> AlertPage:
    found = await _read(services, "true", paging)
    return AlertPage(alerts=found[: paging.limit], next_offset=paging.next_offset(found))


async def send_test(services: Services, staff: UUID) -> Alert:
    """Send a test alert on both channels, by the same path as a real one."""
    async with services.db.transaction() as connection:
        cursor = await connection.execute(
            "insert into helpdesk.alerts (kind, due_at) values ('test', %s) returning id", (services.now(),)
        )
        id: UUID = (await cursor.fetchall())[0]["id"]
        await connection.execute("select helpdesk.address_alert(%s, %s)", (id, staff))
    await sending.send(services, id, _TEST_SECONDS)
    return (await _read(services, "id = %(id)s", Paging(), id=id))[0]


async def _read(services: Services, condition: str, paging: Paging, **values: object) -> list[Alert]:
    rows = await services.db.all(
        f"""select a.*, (
                select coalesce(jsonb_agg(
                    to_jsonb(d) || jsonb_build_object('to', coalesce(s.name, s.email, d.address))
                    order by s.name, s.member_id, d.channel desc), '[]')
                from helpdesk.deliveries d left join helpdesk.staff s on s.member_id = d.staff_id
                where d.alert_id = a.id) as deliveries
            from (select id, kind, conversation_id, due_at from helpdesk.alerts where {condition}
                  order by due_at desc, id limit %(limit)s + 1 offset %(offset)s) a
            order by due_at desc, id""",
        paging.model_dump() | values,
    )
    return [Alert(**row) for row in rows]
