"""What staff do to an escalation.

`seen` is the last message that staff had on screen. What the member wrote after it still waits for them.
"""

from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4, uuid5

from shared.conversations.handover.change import UNSEEN, changing
from shared.core.errors import Invalid, Problem
from shared.services import Services

Priority = Literal[1, 2, 3]


class Unread(Problem):
    def __init__(self) -> None:
        super().__init__(409, "unread", "The member has written again. Read that before you close this.")


async def take_over(
    services: Services, staff: UUID, conversation: UUID, reason: str | None, seen: UUID | None
) -> UUID:
    """Staff open an escalation unasked, and so acknowledge it."""
    async with changing(services, staff, conversation=conversation, seen=seen) as change:
        await change.open(reason, by_staff=True)
        await change.silence_assistant()
        id: UUID = change.escalation["id"]
        return id


async def acknowledge(services: Services, staff: UUID, id: UUID, seen: UUID | None) -> None:
    async with changing(services, staff, escalation=id, seen=seen) as change:
        await change.silence_assistant()


async def reply(
    services: Services, staff: UUID, id: UUID, text: str, key: str | None = None, seen: UUID | None = None
) -> None:
    """A retry with the same `key` adds nothing, even in the conversation's next escalation."""
    async with changing(services, staff, escalation=id, seen=seen) as change:
        message = uuid5(change.conversation["id"], f"{staff} {key} {text}") if key else uuid4()
        if await change.run("select true from helpdesk.messages where id = %(id)s", id=message):
            return
        await change.silence_assistant()
        await change.run(
            f"""with answered as (
                   update helpdesk.escalations
                   set first_reply_at = coalesce(first_reply_at, %(now)s),
                       waiting_since = (select min(created_at) from {UNSEEN})
                   where id = %(escalation)s)
               insert into helpdesk.messages
                   (id, conversation_id, role, content, language, author_id, created_at)
               values (%(id)s, %(conversation)s, 'staff', %(text)s, %(language)s, %(actor)s, %(now)s)""",
            id=message,
            text=text,
            language=change.conversation["language"],
        )
        await change.record("replied")


async def close(
    services: Services,
    staff: UUID,
    id: UUID,
    status: Literal["resolved", "dismissed"],
    notes: str | None,
    seen: UUID | None,
) -> None:
    async with changing(services, staff, escalation=id, seen=seen) as change:
        # A retry is no error, but somebody else's notes must not be dropped in silence.
        if change.escalation["status"] == status and notes in (None, change.escalation["resolution_notes"]):
            return
        change.require_open()
        if await change.run(f"select true from {UNSEEN} limit 1"):
            raise Unread
        if seen:  # Closing alone does not show that anybody read an urgent message.
            await change.clear_urgent()
        await change.close(status, status, notes)


async def mark_handled(services: Services, staff: UUID, conversation: UUID, urgent_at: datetime) -> None:
    """Take a conversation off the urgent list, unless an urgent message has come since staff looked."""
    async with changing(services, staff, conversation=conversation) as change:
        await change.run(
            """with cleared as (
                   update helpdesk.conversations set urgent_at = null
                   where id = %(conversation)s and urgent_at <= %(urgent_at)s returning id)
               insert into helpdesk.escalation_events (conversation_id, action, actor_id, created_at)
               select id, 'handled', %(actor)s, %(now)s from cleared""",
            urgent_at=urgent_at,
        )


async def assign(services: Services, staff: UUID, id: UUID, assignee: UUID | None) -> UUID | None:
    """Returns the alert that tells the assignee, if there is one to send."""
    async with changing(services, staff, escalation=id) as change:
        change.require_open()
        if assignee == change.escalation["assigned_to"]:
            return None
        if assignee and not await change.run(
            "select true from helpdesk.staff where member_id = %(id)s for key share", id=assignee
        ):
            raise Invalid("Only staff can be given an escalation.")
        await change.run(
            """update helpdesk.escalations set assigned_to = %(id)s, returned = false
               where id = %(escalation)s""",
            id=assignee,
        )
        await change.record("assigned" if assignee else "unassigned", assignee)
        return None if assignee in (None, staff) else await change.alert("assigned")


async def prioritise(services: Services, staff: UUID, id: UUID, priority: Priority) -> None:
    async with changing(services, staff, escalation=id) as change:
        change.require_open()
        if priority != change.escalation["priority"]:
            await change.run(
                "update helpdesk.escalations set priority = %(to)s where id = %(escalation)s", to=priority
            )
            await change.record("raised" if priority < change.escalation["priority"] else "lowered")
