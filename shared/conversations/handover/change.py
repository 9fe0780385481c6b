"""The steps that a change to an escalation is made of.

A change is one transaction under the conversation's lock, which the turn also takes to save a reply.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal
from uuid import UUID, uuid5

from shared.conversations.handover import hours
from shared.core.database import Connection, Row
from shared.core.errors import NotFound, Problem
from shared.services import Services
from shared.text import wording

Status = Literal["pending", "acknowledged", "resolved", "dismissed"]

STAFF_SILENCE = timedelta(days=1)

# What the member wrote after the last message that staff had on screen.
UNSEEN = """helpdesk.messages
    where conversation_id = %(conversation)s and role = 'user' and %(seen)s::uuid is not null
      and position > coalesce((select position from helpdesk.messages
                               where id = %(seen)s and conversation_id = %(conversation)s), 0)"""

_CONVERSATION = """coalesce(
    %(conversation)s, (select conversation_id from helpdesk.escalations where id = %(escalation)s))"""


class AlreadyOpen(Problem):
    def __init__(self, escalation: Row) -> None:
        super().__init__(409, "already_escalated")
        self.extra = {"escalation_id": escalation["id"], "status": escalation["status"]}


class Closed(Problem):
    def __init__(self, status: str) -> None:
        super().__init__(409, "closed", f"This escalation is already {status}. Take over again to reply.")
        self.extra = {"status": status}


def patience(services: Services) -> timedelta:
    """How long a member waits for staff before they are reminded."""
    return timedelta(minutes=services.desk.limits.remind_after_minutes)


@dataclass
class LockedConversation:
    """A locked conversation, with its open escalation or the one that was asked for."""

    services: Services
    connection: Connection
    conversation: Row
    escalation: Row
    actor: UUID | None
    seen: UUID | None  # The last message that staff had on screen, if their request named one.

    async def run(self, sql: str, **values: object) -> Any:
        """Run a statement, and return the first column of its first row if it has one."""
        known = {
            "conversation": self.conversation["id"],
            "escalation": self.escalation.get("id"),
            "actor": self.actor,
            "seen": self.seen,
            "now": self.services.now(),
        }
        cursor = await self.connection.execute(sql, known | values)
        row = await cursor.fetchone() if cursor.description else None
        return next(iter(row.values())) if row else None

    async def record(self, action: str, assignee: UUID | None = None) -> None:
        await self.run(
            """insert into helpdesk.escalation_events
                   (escalation_id, action, actor_id, assignee_id, created_at)
               values (%(escalation)s, %(action)s, %(actor)s, %(assignee)s, %(now)s)""",
            action=action,
            assignee=assignee,
        )

    async def notice(self, name: str) -> None:
        language = self.conversation["language"]
        say = wording.of(self.services.desk, language)
        wait = hours.away(self.services, say) if name == "requested" else ""
        await self.run(
            """insert into helpdesk.messages (conversation_id, role, content, language, created_at)
               values (%(conversation)s, 'system', %(content)s, %(language)s, %(now)s)""",
            content=f"{say(f'handover.{name}')} {wait}".strip(),
            language=language,
        )

    async def alert(self, kind: str, message: UUID | None = None) -> UUID | None:
        """The alert quotes the message, or else the escalation's reason."""
        id: UUID | None = await self.run(
            "select helpdesk.alert_staff(%(kind)s, %(conversation)s, %(message)s, %(now)s)",
            kind=kind,
            message=message,
        )
        return id

    async def remind(self) -> None:
        latest = await self.run(
            """with reminded as (
                   update helpdesk.escalations set reminded_at = %(now)s where id = %(escalation)s)
               select id from helpdesk.messages
               where conversation_id = %(conversation)s and role = 'user' and created_at >= %(opened)s
               order by position desc limit 1""",
            opened=self.escalation["created_at"],
        )
        await self.alert("reminder", latest)

    async def keep_reason(self, reason: str, *, urgent: bool) -> UUID:
        """Save a request's reason as the member's message, once, when no new escalation stores it."""
        message = uuid5(self.conversation["id"], f"{self.services.today} {reason}")
        await self.run(
            """insert into helpdesk.messages
                   (id, conversation_id, role, content, language, kind, classification, created_at)
               values (%(id)s, %(conversation)s, 'user', %(text)s, %(language)s, 'person', %(read_as)s,
                       %(now)s)
               on conflict do nothing""",
            id=message,
            text=reason,
            language=self.conversation["language"],
            read_as="urgent" if urgent else "guidance",
        )
        return message

    async def open(self, reason: str | None, *, urgent: bool = False, by_staff: bool = False) -> None:
        id = await self.run(
            """insert into helpdesk.escalations
                   (conversation_id, reason, by_staff, created_at, waiting_since, priority)
               select %(conversation)s, %(reason)s, %(by_staff)s, %(now)s, %(now)s,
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

    async def clear_urgent(self) -> None:
        """Staff have dealt with what they saw. An urgent message that came later stays in front of them."""
        await self.run(
            f"""update helpdesk.conversations set urgent_at = null
                where id = %(conversation)s
                  and not exists (select from {UNSEEN} and classification = 'urgent')"""
        )

    async def silence_assistant(self) -> None:
        self.require_open()
        await self.run(
            """with taken as (
                   update helpdesk.escalations
                   set status = 'acknowledged', acknowledged_at = coalesce(acknowledged_at, %(now)s),
                       assigned_to = coalesce(assigned_to, %(actor)s), returned = false
                   where id = %(escalation)s)
               update helpdesk.conversations set with_staff_until = %(now)s + %(silence)s
               where id = %(conversation)s""",
            silence=STAFF_SILENCE,
        )
        await self.clear_urgent()
        until = self.conversation["with_staff_until"]
        if until is None or until <= self.services.now():
            await self.run("update helpdesk.escalations set renewed_at = %(now)s where id = %(escalation)s")
            await self.record("acknowledged")
            await self.notice("joined")

    async def close(self, status: Status, action: str, notes: str | None = None) -> None:
        await self.run(
            """with closed as (
                   update helpdesk.escalations
                   set status = %(status)s, closed_at = %(now)s, resolution_notes = %(notes)s,
                       waiting_since = null, returned = false
                   where id = %(escalation)s)
               update helpdesk.conversations set with_staff_until = null where id = %(conversation)s""",
            status=status,
            notes=notes,
        )
        await self.record(action)
        await self.notice(action)


@asynccontextmanager
async def changing(
    services: Services,
    actor: UUID | None,
    *,
    conversation: UUID | None = None,
    escalation: UUID | None = None,
    own: bool = False,
    seen: UUID | None = None,
) -> AsyncIterator[LockedConversation]:
    ids = {"conversation": conversation, "escalation": escalation}
    async with services.db.transaction() as connection:
        await connection.execute(
            f"select helpdesk.lock_conversation({_CONVERSATION}, %(actor)s)", ids | {"actor": actor}
        )
        cursor = await connection.execute(
            f"select * from helpdesk.conversations where id = {_CONVERSATION}", ids
        )
        locked = await cursor.fetchone()
        if locked is None or (own and locked["member_id"] != actor):
            raise NotFound
        cursor = await connection.execute(
            """select * from helpdesk.escalations
               where id = %(escalation)s or conversation_id = %(conversation)s and closed_at is null""",
            ids,
        )
        yield LockedConversation(services, connection, locked, await cursor.fetchone() or {}, actor, seen)
