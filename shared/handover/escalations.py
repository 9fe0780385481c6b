"""An escalation's changes of state.

Each is one transaction under the conversation's lock, which the turn also takes before it saves a reply.
It records who acted, and gives the member one notice. Repeating a change does nothing.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal
from uuid import UUID, uuid4, uuid5

from shared import wording
from shared.database import Connection, Row
from shared.errors import Invalid, NotFound, Problem
from shared.services import Services

Status = Literal["pending", "acknowledged", "resolved", "dismissed"]
Priority = Literal[1, 2, 3]

STAFF_SILENCE = timedelta(days=1)
UNREAD_WAIT = timedelta(minutes=10)


class AlreadyOpen(Problem):
    def __init__(self, escalation: Row) -> None:
        super().__init__(409, "already_escalated")
        self.extra = {"escalation_id": escalation["id"], "status": escalation["status"]}


class Closed(Problem):
    def __init__(self, status: str) -> None:
        super().__init__(409, "closed", f"This escalation is already {status}. Take over again to reply.")
        self.extra = {"status": status}


@dataclass
class _Change:
    """A locked conversation, with its open escalation or the one that was asked for."""

    services: Services
    connection: Connection
    conversation: Row
    escalation: Row
    actor: UUID | None

    async def run(self, sql: str, **values: object) -> Any:
        """Run a statement, and return the first column of its first row if it has one."""
        known = {
            "conversation": self.conversation["id"],
            "escalation": self.escalation.get("id"),
            "actor": self.actor,
            "now": self.services.now(),
        }
        cursor = await self.connection.execute(sql, known | values)
        row = await cursor.fetchone() if cursor.description else None
        return next(iter(row.values())) if row else None

    async def record(self, action: str, assignee: UUID | None = None) -> None:
        await self.run(
            """insert into helpdesk.escalation_events (escalation_id, action, actor_id, assignee_id, created_at)
               values (%(escalation)s, %(action)s, %(actor)s, %(assignee)s, %(now)s)""",
            action=action,
            assignee=assignee,
        )

    async def notice(self, name: str) -> None:
        language = self.conversation["language"]
        await self.run(
            """insert into helpdesk.messages (conversation_id, role, content, language, created_at)
               values (%(conversation)s, 'system', %(content)s, %(language)s, %(now)s)""",
            content=wording.of(self.services.desk, language)(f"handover.{name}"),
            language=language,
        )

    async def open(self, reason: str | None, *, urgent: bool = False, by_staff: bool = False) -> None:
        id = await self.run(
            """insert into helpdesk.escalations (conversation_id, reason, by_staff, created_at, priority)
               select %(conversation)s, %(reason)s, %(by_staff)s, %(now)s,
                      case when %(urgent)s or bool_or(classification = 'urgent') then 1 else 2 end
               from helpdesk.messages where conversation_id = %(conversation)s
               on conflict (conversation_id) where closed_at is null do nothing returning id""",
            reason=reason,
            urgent=urgent,
            by_staff=by_staff,
        )
        if id is None:
            raise AlreadyOpen(self.escalation)
        self.escalation = {"id": id, "status": "pending", "closed_at": None}
        await self.record("opened")

    def require_open(self) -> None:
        if self.escalation["closed_at"]:
            raise Closed(self.escalation["status"])

    async def silence_assistant(self) -> None:
        self.require_open()
        await self.run(
            """with taken as (
                   update helpdesk.escalations
                   set status = 'acknowledged', acknowledged_at = coalesce(acknowledged_at, %(now)s),
                       assigned_to = coalesce(assigned_to, %(actor)s)
                   where id = %(escalation)s)
               update helpdesk.conversations set with_staff_until = %(now)s + %(silence)s, urgent_at = null
               where id = %(conversation)s""",
            silence=STAFF_SILENCE,
        )
        until = self.conversation["with_staff_until"]
        if until is None or until <= self.services.now():
            await self.record("acknowledged")
            await self.notice("joined")

    async def close(self, status: Status, action: str, notes: str | None = None) -> None:
        await self.run(
            """with closed as (
                   update helpdesk.escalations set status = %(status)s, closed_at = %(now)s,
                                                   resolution_notes = %(notes)s
                   where id = %(escalation)s)
               update helpdesk.conversations
               set with_staff_until = null, urgent_at = case when %(by_member)s then urgent_at end
               where id = %(conversation)s""",
            status=status,
            notes=notes,
            by_member=action == "left",
        )
        await self.record(action)
        await self.notice(action)


@asynccontextmanager
async def _changing(
    services: Services,
    actor: UUID | None,
    *,
    conversation: UUID | None = None,
    escalation: UUID | None = None,
    own: bool = False,
) -> AsyncIterator[_Change]:
    ids = {"conversation": conversation, "escalation": escalation}
    async with services.db.transaction() as connection:
        cursor = await connection.execute(
            """select * from helpdesk.conversations
               where id = coalesce(%(conversation)s,
                                   (select conversation_id from helpdesk.escalations where id = %(escalation)s))
               for update""",
            ids,
        )
        locked = await cursor.fetchone()
        if locked is None or (own and locked["member_id"] != actor):
            raise NotFound
        cursor = await connection.execute(
            """select * from helpdesk.escalations
               where id = %(escalation)s or conversation_id = %(conversation)s and closed_at is null""",
            ids,
        )
        yield _Change(services, connection, locked, await cursor.fetchone() or {}, actor)


async def request(
    services: Services, member: UUID, conversation: UUID, reason: str | None, *, urgent: bool
) -> tuple[UUID, UUID | None]:
    """A member asks for a person. Returns the escalation, and the alert that was queued with it."""
    async with _changing(services, member, conversation=conversation, own=True) as change:
        await change.open(reason, urgent=urgent)
        await change.notice("requested")
        alert = await change.run("select helpdesk.alert_staff('escalation', %(conversation)s, null, %(now)s)")
        return change.escalation["id"], alert


async def take_over(services: Services, staff: UUID, conversation: UUID, reason: str | None) -> UUID:
    """Staff open an escalation unasked, and so acknowledge it."""
    async with _changing(services, staff, conversation=conversation) as change:
        await change.open(reason, by_staff=True)
        await change.silence_assistant()
        id: UUID = change.escalation["id"]
        return id


async def acknowledge(services: Services, staff: UUID, id: UUID) -> None:
    async with _changing(services, staff, escalation=id) as change:
        await change.silence_assistant()


async def reply(services: Services, staff: UUID, id: UUID, text: str, key: str | None = None) -> None:
    """A retry with the same `key` adds nothing."""
    message = uuid5(id, f"{staff} {key} {text}") if key else uuid4()
    async with _changing(services, staff, escalation=id) as change:
        if await change.run("select true from helpdesk.messages where id = %(id)s", id=message):
            return
        await change.silence_assistant()
        await change.run(
            """with first as (update helpdesk.escalations set first_reply_at = coalesce(first_reply_at, %(now)s)
                              where id = %(escalation)s)
               insert into helpdesk.messages (id, conversation_id, role, content, language, author_id, created_at)
               values (%(id)s, %(conversation)s, 'staff', %(text)s, %(language)s, %(actor)s, %(now)s)""",
            id=message,
            text=text,
            language=change.conversation["language"],
        )
        await change.record("replied")
        await change.run(_QUEUE_UNREAD, message=message, wait=UNREAD_WAIT)


# One e-mail covers every reply until the member has read them.
_QUEUE_UNREAD = """
    with member as (
        select m.id, coalesce((select email from helpdesk.member_directory where id = m.id limit 1), m.email) as email
        from helpdesk.conversations c join helpdesk.members m on m.id = c.member_id
        where c.id = %(conversation)s and not exists (
            select from helpdesk.alerts a join helpdesk.messages earlier on earlier.id = a.message_id
            where a.conversation_id = c.id and a.kind = 'unread_reply' and earlier.position > c.read_through
              and helpdesk.alert_is_live(a))
    ), alert as (
        insert into helpdesk.alerts (kind, member_id, conversation_id, escalation_id, message_id, due_at)
        select 'unread_reply', id, %(conversation)s, %(escalation)s, %(message)s, %(now)s + %(wait)s
        from member where email is not null returning id, due_at)
    insert into helpdesk.deliveries (alert_id, channel, address, status, next_try_at)
    select alert.id, 'email', member.email, 'queued', alert.due_at from alert, member
"""


async def close(
    services: Services, staff: UUID, id: UUID, status: Literal["resolved", "dismissed"], notes: str | None
) -> None:
    async with _changing(services, staff, escalation=id) as change:
        # A retry is no error, but somebody else's notes must not be dropped in silence.
        if change.escalation["status"] == status and notes in (None, change.escalation["resolution_notes"]):
            return
        change.require_open()
        await change.close(status, status, notes)


async def assign(services: Services, staff: UUID, id: UUID, assignee: UUID | None) -> None:
    async with _changing(services, staff, escalation=id) as change:
        change.require_open()
        if assignee == change.escalation["assigned_to"]:
            return
        if assignee and not await change.run(
            "select true from helpdesk.staff where member_id = %(id)s for key share", id=assignee
        ):
            raise Invalid("Only staff can be given an escalation.")
        await change.run(
            "update helpdesk.escalations set assigned_to = %(id)s where id = %(escalation)s", id=assignee
        )
        await change.record("assigned" if assignee else "unassigned", assignee)


async def prioritise(services: Services, staff: UUID, id: UUID, priority: Priority) -> None:
    async with _changing(services, staff, escalation=id) as change:
        change.require_open()
        if priority != change.escalation["priority"]:
            await change.run(
                "update helpdesk.escalations set priority = %(to)s where id = %(escalation)s", to=priority
            )
            await change.record("raised" if priority < change.escalation["priority"] else "lowered")


async def leave(services: Services, member: UUID, conversation: UUID) -> None:
    """The member goes back to the assistant, or withdraws a request that is still waiting."""
    async with _changing(services, member, conversation=conversation, own=True) as change:
        if change.escalation:
            await change.close("resolved" if change.escalation["first_reply_at"] else "dismissed", "left")


async def lapse(services: Services, conversation: UUID) -> bool:
    """After a day of staff silence, say that the assistant is back. The escalation stays in the inbox."""
    async with _changing(services, None, conversation=conversation) as change:
        lapsed = await change.run(
            """update helpdesk.conversations set with_staff_until = null
               where id = %(conversation)s and with_staff_until <= %(now)s returning true"""
        )
        if lapsed and change.escalation:
            await change.record("lapsed")
            await change.notice("lapsed")
        return bool(lapsed)
