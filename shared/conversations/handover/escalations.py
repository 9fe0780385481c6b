"""Asking for a person, and going back to the assistant.

Each change records who made it. A change of status gives the member one notice. Repeats do nothing.
"""

from typing import Literal
from uuid import UUID

from shared.conversations.handover.change import LockedConversation, changing, patience
from shared.services import Services

Priority = Literal[1, 2, 3]


async def request(
    services: Services, member: UUID, conversation: UUID, reason: str | None, *, urgent: bool
) -> tuple[UUID, UUID | None]:
    """A member asks for a person. Returns the escalation, and the alert that was queued with it."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        message = None
        if await _queue_again(change):
            message = await change.keep_reason(reason, urgent=urgent) if reason else None
        else:
            await change.open(reason, urgent=urgent)
        await change.notice("requested")
        return change.escalation["id"], await change.alert("escalation", message)


async def _queue_again(change: LockedConversation) -> bool:
    """Put an escalation that staff have let stall back in the queue, and say whether there was one."""
    queued = await change.run(
        """with queued as (
               update helpdesk.escalations e
               set status = 'pending', waiting_since = coalesce(waiting_since, %(now)s), renewed_at = %(now)s
               where id = %(escalation)s and helpdesk.has_stalled(e, %(now)s, %(patience)s)
               returning conversation_id)
           update helpdesk.conversations set with_staff_until = null
           where id in (select conversation_id from queued) returning true""",
        patience=patience(change.services),
    )
    if queued:
        await change.record("asked_again")
    return bool(queued)


async def keep_urgent_reason(services: Services, member: UUID, conversation: UUID, reason: str) -> UUID:
    """A request was refused, but staff must hear of its reason."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        return await change.keep_reason(reason, urgent=True)


async def leave(services: Services, member: UUID, conversation: UUID) -> None:
    """The member goes back to the assistant, or withdraws a request that is still waiting."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        if change.escalation:
            await change.close("resolved" if change.escalation["first_reply_at"] else "dismissed", "left")


async def lapse(services: Services, conversation: UUID) -> bool:
    """Say that the assistant is back, since staff were silent for a day or the assignee left the staff."""
    async with changing(services, None, conversation=conversation) as change:
        lapsed = await change.run(
            """update helpdesk.conversations set with_staff_until = null
               where id = %(conversation)s and with_staff_until <= %(now)s returning true"""
        )
        if lapsed and change.escalation:
            why = "returned" if change.escalation["status"] == "pending" else "lapsed"
            await change.record(why, change.escalation["former_assignee"] if why == "returned" else None)
            await change.notice(why)
            if why == "lapsed" and change.escalation["waiting_since"]:
                await change.remind()
        return bool(lapsed)
