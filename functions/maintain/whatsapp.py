"""The scheduled work for members' WhatsApp chats."""

import time

from shared.conversations.whatsapp import outbox
from shared.services import Services


async def run(services: Services, seconds: float) -> dict[str, int]:
    """Try again what is queued, and forget what no retry from WhatsApp can still need."""
    deadline, sent = time.monotonic() + seconds, 0
    await services.db.run(
        """with inbox as (delete from helpdesk.whatsapp_inbox where taken_at < %(now)s - interval '14 days'),
           outbox as (delete from helpdesk.whatsapp_outbox
                      where message_id is null and queued_at < %(now)s - interval '14 days')
           delete from helpdesk.whatsapp_chats chat
           where wrote_at < %(now)s - make_interval(months => %(months)s) and not (stopped or linked)
             and not exists (select from helpdesk.conversations where whatsapp_chat_id = chat.id)""",
        {"now": services.now(), "months": services.desk.limits.retention_months},
    )
    for row in await services.db.all(
        """select chat_id from helpdesk.whatsapp_outbox o
           join helpdesk.whatsapp_chats chat on chat.id = chat_id
           where status = 'queued' or status = 'held' and wrote_at > queued_at
           group by chat_id order by bool_or(pressing) desc, min(o.id)"""
    ):
        if time.monotonic() < deadline:
            sent += await outbox.send(services, row["chat_id"])
    return {"whatsapp_sent": sent} if sent else {}
