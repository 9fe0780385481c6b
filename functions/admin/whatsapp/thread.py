"""What staff see of the WhatsApp side of a conversation."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from shared.core.models import Model
from shared.services import Services


class WhatsAppDelivery(Model):
    status: Literal["queued", "held", "sent", "delivered", "read", "failed"] = Field(
        description="`held` waits for the member to write again."
    )
    detail: str | None


class WhatsAppThread(Model):
    number: str | None
    stopped: bool
    deliveries: dict[UUID, WhatsAppDelivery] = Field(description="By the id of each staff reply or notice.")
    media: dict[UUID, str] = Field(description="The type of each voice note or photo, by its message's id.")


async def read(services: Services, conversation: UUID) -> WhatsAppThread | None:
    row = await services.db.one(
        """select chat.number, coalesce(chat.stopped, false) as stopped, whatsapp_chat_id,
                  (select coalesce(jsonb_object_agg(
                       message_id, jsonb_build_object('status', status, 'detail', detail)), '{}')
                   from helpdesk.whatsapp_outbox
                   where conversation_id = c.id and message_id is not null) as deliveries,
                  (select coalesce(jsonb_object_agg(message_id, media_type), '{}')
                   from helpdesk.whatsapp_media join helpdesk.messages m on m.id = message_id
                   where m.conversation_id = c.id) as media
           from helpdesk.conversations c
           left join helpdesk.whatsapp_chats chat on chat.id = c.whatsapp_chat_id
           where c.id = %s""",
        (conversation,),
    )
    return WhatsAppThread(**row) if row and (row["whatsapp_chat_id"] or row["media"]) else None
