"""Deleting a conversation. If staff were needed in it, a trace of that stays."""

from uuid import UUID

from shared.conversations.handover.change import changing
from shared.services import Services


async def delete(services: Services, member: UUID, conversation: UUID) -> None:
    async with changing(services, member, conversation=conversation, own=True) as change:
        if change.escalation or change.conversation["urgent_at"]:
            await change.run(
                """insert into helpdesk.deleted_conversations
                       (id, member_id, urgent_at, escalated_at, deleted_at)
                   values (%(conversation)s, %(actor)s, %(urgent_at)s, %(escalated_at)s, %(now)s)""",
                urgent_at=change.conversation["urgent_at"],
                escalated_at=change.escalation.get("created_at"),
            )
        await change.run("delete from helpdesk.conversations where id = %(conversation)s")
