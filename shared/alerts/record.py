"""What became of each alert, and the test that staff can send themselves."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from shared.alerts import email, sending, whatsapp
from shared.models import Model
from shared.paging import Paging
from shared.services import Services

_TEST_SECONDS = 6


class Delivery(Model):
    to: str
    channel: Literal["whatsapp", "email"]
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


class Channels(Model):
    """Which of the settings that alerts need are in place."""

    email: bool
    whatsapp: bool
    whatsapp_callback: bool
    links: bool
    operator: bool
    reachable_staff: int = Field(description="Those with an address on a channel that is set up.")


class Page(Model):
    alerts: list[Alert]
    next_offset: int | None


async def channels(services: Services) -> Channels:
    settings = services.settings
    by_email, by_whatsapp = email.is_set_up(settings), whatsapp.is_set_up(settings)
    return Channels(
        email=by_email,
        whatsapp=by_whatsapp,
        whatsapp_callback=bool(settings.gupshup_callback_secret),
        links=bool(settings.helpdesk_url),
        operator=bool(settings.operator_email),
        reachable_staff=await services.db.value(
            """select count(*) from helpdesk.staff s join helpdesk.members m on m.id = s.member_id
               where %s and coalesce(s.email, m.email) is not null or %s and s.whatsapp is not null""",
            (by_email, by_whatsapp),
        ),
    )


async def about(services: Services, conversation: UUID) -> list[Alert]:
    return await _read(services, "conversation_id = %(id)s", Paging(limit=20), id=conversation)


async def page(services: Services, paging: Paging) -> Page:
    found = await _read(services, "true", paging)
    return Page(alerts=found[: paging.limit], next_offset=paging.next_offset(found))


async def send_test(services: Services, staff: UUID) -> Alert:
    """By both channels, the way a real one goes."""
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
