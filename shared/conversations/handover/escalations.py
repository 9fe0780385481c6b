"""Going back to the assistant, because the member chose to or because staff fell silent.

Each change records who made it. A change of status gives the member one notice. Repeats do nothing.
"""

from uuid import UUID

from shared.conversations.handover.change import changing
from shared.services import Services


async def leave(services: Services, member: UUID, conversation: UUID) -> bool:
    """The member goes back to the assistant, or withdraws their request. Says whether one was open."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        if change.escalation:
            await change.close("resolved" if change.escalation["first_reply_at"] else "dismissed", "left")
        return bool(change.escalation)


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
