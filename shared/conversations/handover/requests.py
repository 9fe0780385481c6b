"""A member's request for a person."""

from dataclasses import dataclass
from uuid import UUID

from shared.conversations.handover.change import LockedConversation, changing, patience
from shared.core.errors import Problem
from shared.services import Services


@dataclass(frozen=True)
class GuestDetails:
    network: str
    email: str | None


async def request(
    services: Services,
    member: UUID,
    conversation: UUID,
    reason: str | None,
    *,
    urgent: bool,
    guest: GuestDetails | None = None,
) -> tuple[UUID, UUID | None]:
    """A member asks for a person. Returns the escalation, and the alert that was queued with it."""
    async with changing(services, member, conversation=conversation, own=True) as change:
        message = None
        if await _queue_again(change):
            message = await change.keep_reason(reason, urgent=urgent) if reason else None
        else:
            await change.open(reason, urgent=urgent)
        if guest:
            await _note_guest(change, guest)
        await change.notice("requested")
        return change.escalation["id"], await change.alert("escalation", message)


async def _note_guest(change: LockedConversation, guest: GuestDetails) -> None:
    """Anybody can become a new guest, so their requests are counted by network address."""
    await change.run(
        "select pg_advisory_xact_lock(hashtextextended(%(key)s, 0))", key=f"asks {guest.network}"
    )
    earlier = await change.run(
        """with addressed as (
               update helpdesk.conversations set reply_address = coalesce(%(email)s, reply_address)
               where id = %(conversation)s),
           counted as (update helpdesk.escalations set network = %(network)s where id = %(escalation)s)
           select count(*) from helpdesk.escalations where network = %(network)s and id <> %(escalation)s""",
        **vars(guest),
    )
    if earlier >= change.services.desk.limits.guest_address_per_day:
        raise Problem(429, "too_many_requests")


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
