"""One message from WhatsApp gets one reply, however often it is posted."""

import asyncio
from contextlib import suppress
from uuid import UUID, uuid5

from functions.admin.whatsapp import chats, presenting
from functions.admin.whatsapp.envelope import Message
from functions.admin.whatsapp.replying import Replier
from shared.alerts import whatsapp
from shared.alerts.whatsapp.sender import Recipient
from shared.conversations.handover import notify
from shared.conversations.whatsapp import outbox
from shared.core.errors import DatabaseDown, RedisDown
from shared.services import Services
from shared.turn import incoming
from shared.turn.composing import Composer, paragraphs

_NOT_WRITTEN = ("system", "request_welcome")  # WhatsApp itself sends these.
_WAITS, _WAIT_SECONDS = 32, 0.25

_TAKE = """
    insert into helpdesk.whatsapp_inbox as old (key, chat_id, taken_at) values (%(key)s, %(chat)s, %(now)s)
    on conflict (key) do update set taken_at = %(now)s
    where not old.done and old.taken_at < %(now)s - interval '90 seconds'
"""


async def receive(services: Services, message: Message) -> bool:
    """Says whether the message is dealt with. If not, it must be posted again."""
    if message.type in _NOT_WRITTEN:
        return True
    try:
        return await _receive(services, message)
    except DatabaseDown:
        await _without_postgres(services, message)
        return False


async def _receive(services: Services, message: Message) -> bool:
    db, key = services.db, {"key": message.key}
    known = await db.one("select chat_id, done from helpdesk.whatsapp_inbox where key = %(key)s", key)
    if known and known["done"]:
        await outbox.send(services, known["chat_id"])
        return True
    chat = await chats.of(services, message)
    if not await db.run(_TAKE, key | {"chat": chat.id, "now": services.now()}):
        # Another request has it. That one may have died, so this one acknowledges only what it sees finished.
        return await _finishes(services, message)
    try:
        await Replier(services, chat, message).reply()
    except Exception:
        await db.run("delete from helpdesk.whatsapp_inbox where key = %(key)s", key)
        raise
    await db.run("update helpdesk.whatsapp_inbox set done = true where key = %(key)s", key)
    await outbox.send(services, chat.id)
    return True


async def _finishes(services: Services, message: Message) -> bool:
    for _ in range(_WAITS):
        await asyncio.sleep(_WAIT_SECONDS)
        if await services.db.value("select done from helpdesk.whatsapp_inbox where key = %s", (message.key,)):
            return True
    return False


async def _without_postgres(services: Services, message: Message) -> None:
    """Other messages wait for WhatsApp's retry, but somebody in danger gets the contacts now."""
    parsed = incoming.parse(services, incoming.Incoming(message.words, message.key))
    sender = whatsapp.sender(services.settings)
    if not (parsed.is_urgent() and sender):
        return
    with suppress(RedisDown):
        if not await services.redis.command("SET", f"helpdesk:whatsapp:{message.key}", 1, "NX", "EX", 86400):
            return
    composer = Composer(services, parsed.language, urgent=True)
    writer = message.number or message.user_id
    # The operator cannot look the writer up, so the e-mail says how to reach them.
    alerted = await notify.urgent_unsaved(
        services, uuid5(UUID(int=0), writer), f"WhatsApp {writer}: {parsed.text}"
    )
    text = paragraphs(
        composer.emergency(), composer.with_contacts("chat.urgent_alone"), composer.alert_note(alerted)
    )
    await sender.send(Recipient(message.number, message.user_id), presenting.notice(text), outbox.SECONDS)
