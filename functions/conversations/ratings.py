"""Saving a member's thumb or correction."""

from uuid import UUID

from shared.conversations.messages import Feedback
from shared.core.errors import NotFound
from shared.services import Services


async def give(services: Services, member_id: UUID, message_id: UUID, said: Feedback) -> Feedback:
    """Change the fields that are given, so that a thumb does not wipe a correction."""
    async with services.db.transaction() as connection:
        cursor = await connection.execute(
            """insert into helpdesk.feedback as f
                   (conversation_id, message_id, helpful, correction, created_at)
               select c.id, m.id, %(helpful)s, %(correction)s, %(now)s
               from helpdesk.messages m join helpdesk.conversations c on c.id = m.conversation_id
               where m.id = %(message)s and m.role in ('assistant', 'staff') and c.member_id = %(member)s
               on conflict (message_id) do update
               set helpful = case when 'helpful' = any(%(given)s) then excluded.helpful else f.helpful end,
                   correction = case when 'correction' = any(%(given)s) then excluded.correction
                                     else f.correction end,
                   created_at = excluded.created_at, reviewed_at = null
               returning id, helpful, correction""",
            {
                "helpful": said.helpful,
                "correction": (said.correction or "").strip() or None,
                "given": list(said.model_fields_set),
                "message": message_id,
                "member": member_id,
                "now": services.now(),
            },
        )
        row = await cursor.fetchone()
        if row is None:
            raise NotFound
        if row["helpful"] is None and row["correction"] is None:
            await connection.execute("delete from helpdesk.feedback where id = %(id)s", row)
    return Feedback(**row)
