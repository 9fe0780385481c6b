"""WhatsApp as a channel of the turn: nothing is shown until the reply is whole, and then it is queued."""

from dataclasses import dataclass
from uuid import UUID

from functions.admin.whatsapp import chats, presenting
from functions.admin.whatsapp.chats import Chat
from shared.alerts.whatsapp.sender import Content
from shared.conversations.whatsapp import outbox
from shared.core.errors import DatabaseDown
from shared.members import quota
from shared.members.auth import Caller
from shared.services import Services
from shared.text import wording
from shared.turn.channel import Origin
from shared.turn.reply import TurnReply

# An urgent reply passes the daily cap. That holds for only so many a day to one chat.
_PRESSING_A_DAY = 10
# Greetings and taps use no quota, so without a bound one chat could use up the whole cap.
_FREE_A_DAY = 30


@dataclass
class WhatsAppChannel:
    services: Services
    chat: Chat
    key: str
    heard: str = ""  # What a voice note said.
    conversation: UUID | None = None  # Given for a retry or a tap, and otherwise found by `origin`.

    @property
    def caller(self) -> Caller:
        return self.chat.caller

    async def origin(self, language: str) -> Origin:
        self.conversation = self.conversation or await chats.conversation(self.services, self.chat, language)
        return Origin(self.caller, self.conversation, self.chat.address if self.caller.guest else None)

    def show(self, text: str) -> None:
        pass

    async def send(self, reply: TurnReply) -> None:
        if not reply.saved:
            raise DatabaseDown  # WhatsApp posts the message again, so the member need not.
        say, urgent = wording.of(self.services.desk, reply.language), reply.classification == "urgent"
        if reply.with_staff:
            back = presenting.button(presenting.ASSISTANT, say("whatsapp.to_assistant"))
            once = None if urgent else f"with staff {self.conversation}"
            await self.queue(presenting.notice(reply.content, back), urgent=urgent, daily=once)
        else:
            stuck = reply.can_escalate or not (reply.answered or reply.choices)
            person = stuck and self.chat.may_ask_for_person(self.services)
            content = presenting.answer(say, reply, heard=self.heard, offer_person=person)
            await self.queue(content, urgent=urgent)

    async def is_flooded(self) -> bool:
        """Whether this chat has written far more in a day than its quota explains."""
        services = self.services
        count = await services.db.value(
            "select count(*) from helpdesk.whatsapp_inbox where chat_id = %s and taken_at > %s",
            (self.chat.id, services.now() - outbox.WINDOW),
        )
        # Two days' quotas can fall within 24 hours.
        return bool(count > 2 * quota.limits(services.desk)[self.chat.member.plan] + _FREE_A_DAY)

    async def queue(self, content: Content, *, urgent: bool = False, daily: str | None = None) -> None:
        """The one reply to this message. With `daily`, at most one a day goes under that name."""
        services = self.services
        pressing = urgent and await services.db.value(
            """select count(*) < %s from helpdesk.whatsapp_outbox
               where chat_id = %s and pressing and queued_at > %s""",
            (_PRESSING_A_DAY, self.chat.id, services.now() - outbox.WINDOW),
        )
        if not pressing and await self.is_flooded():
            return
        key = f"{daily} {services.today}" if daily else self.key
        await outbox.queue(
            services, self.chat.id, key, content, conversation=self.conversation, pressing=pressing
        )
