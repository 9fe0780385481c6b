"""What members and staff do to an escalation.

Each change records who made it, and one of state gives the member one notice. Repeating it does nothing.
"""

from typing import Literal
from uuid import UUID, uuid4, uuid5

from shared.errors import Invalid
from shared.handover.change import changing
from shared.services import Services

Priority = Literal[1, 2, 3]


async def request(
    services: Services, member: UUID, conversation: UUID, reason: str | None, *, urgent: bool
) -> tuple[UUID, UUID | None]:
    """A member asks for a person. Returns the escalation, and the alert that was queued with it."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        await change.open(reason, urgent=urgent)
        await change.notice("requested")
        return change.escalation["id"], await change.alert("escalation")


async def keep_urgent_reason(services: Services, member: UUID, conversation: UUID, reason: str) -> UUID:
    """A request was refused, but staff must hear of its reason: it is saved, once, as an urgent message."""
    message = uuid5(conversation, f"{services.today} {reason}")
    async with changing(services, member, conversation=conversation, own=True) as change:
        await change.run(
            """insert into helpdesk.messages
                   (id, conversation_id, role, content, language, kind, classification, created_at)
               values (%(id)s, %(conversation)s, 'user', %(text)s, %(language)s, 'person', 'urgent', %(now)s)
               on conflict do nothing""",
            id=message,
            text=reason,
            language=change.conversation["language"],
        )
    return message


async def take_over(services: Services, staff: UUID, conversation: UUID, reason: str | None) -> UUID:
    """Staff open an escalation unasked, and so acknowledge it."""
    async with changing(services, staff, conversation=conversation) as change:
        await change.open(reason, by_staff=True)
        await change.silence_assistant()
        id: UUID = change.escalation["id"]
        return id


async def acknowledge(services: Services, staff: UUID, id: UUID) -> None:
    async with changing(services, staff, escalation=id) as change:
        await change.silence_assistant()


async def reply(services: Services, staff: UUID, id: UUID, text: str, key: str | None = None) -> None:
    """A retry with the same `key` adds nothing."""
    message = uuid5(id, f"{staff} {key} {text}") if key else uuid4()
    async with changing(services, staff, escalation=id) as change:
        if await change.run("select true from helpdesk.messages where id = %(id)s", id=message):
            return
        await change.silence_assistant()
        await change.run(
            """with first as (
                   update helpdesk.escalations set first_reply_at = coalesce(first_reply_at, %(now)s)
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
    services: Services, staff: UUID, id: UUID, status: Literal["resolved", "dismissed"], notes: str | None
) -> None:
    async with changing(services, staff, escalation=id) as change:
        # A retry is no error, but somebody else's notes must not be dropped in silence.
        if change.escalation["status"] == status and notes in (None, change.escalation["resolution_notes"]):
            return
        change.require_open()
        await change.close(status, status, notes)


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
            "update helpdesk.escalations set assigned_to = %(id)s where id = %(escalation)s", id=assignee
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


async def leave(services: Services, member: UUID, conversation: UUID) -> None:
    """The member goes back to the assistant, or withdraws a request that is still waiting."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        if change.escalation:
            await change.close("resolved" if change.escalation["first_reply_at"] else "dismissed", "left")


async def lapse(services: Services, conversation: UUID) -> bool:
    """After a day of staff silence, say that the assistant is back. The escalation stays in the inbox."""
    async with changing(services, None, conversation=conversation) as change:
        lapsed = await change.run(
            """update helpdesk.conversations set with_staff_until = null
               where id = %(conversation)s and with_staff_until <= %(now)s returning true"""
        )
        if lapsed and change.escalation:
            await change.record("lapsed")
            await change.notice("lapsed")
        return bool(lapsed)
