"""What a message asks for: to stop, to link a phone, a person, or a turn."""

from dataclasses import dataclass
from uuid import UUID

from functions.admin.whatsapp import chats, media, presenting
from functions.admin.whatsapp.channel import WhatsAppChannel
from functions.admin.whatsapp.chats import Chat
from functions.admin.whatsapp.envelope import Message
from shared.alerts import sending
from shared.alerts.whatsapp.sender import Content
from shared.conversations import contacts
from shared.conversations.handover import escalations, hours, notify, requests
from shared.conversations.whatsapp import linking, markup
from shared.core.database import Row
from shared.core.desk import Desk
from shared.core.errors import Problem
from shared.features.learning.approved import ApprovedWordings
from shared.features.points import Points
from shared.services import Services
from shared.text import intent, markdown, wording
from shared.text.detect import language_of
from shared.text.tokeniser import fold
from shared.turn import turn
from shared.turn.answer import Answer
from shared.turn.composing import Composer, paragraphs
from shared.turn.context import Turn
from shared.turn.feature import Feature, Features
from shared.turn.incoming import MAX_CHARACTERS, Incoming, ParsedMessage

# Letters are left out: they are edited and downloaded in the web chat.
_FEATURES = (ApprovedWordings(), Points())
# These ask nothing, and a reply to each would be charged.
_WORDLESS = ("reaction", "sticker")


@dataclass
class _FixedReply(Feature):
    """The message is saved, and reaches staff as any other would, but no answer is looked for."""

    text: str
    name = "whatsapp"

    def kind(self, desk: Desk, message: ParsedMessage) -> str:
        return "command"

    def ready_answer(self, turn: Turn) -> Answer:
        return Answer(text=self.text)


class Replier:
    def __init__(self, services: Services, chat: Chat, message: Message) -> None:
        self._services, self._chat, self._message = services, chat, message
        self._channel = WhatsAppChannel(services, chat, message.key)
        self._stranger = chat.is_stranger(services)
        self._intent = intent.read(services.desk, message.words)
        known = chat.latest["language"] if chat.latest else None
        self._code = linking.code_in(message.words)  # Its random letters are no sign of a language.
        self._language = known or language_of(services.desk, "" if self._code else message.words)
        self._file: media.File | None = None
        kind = {"audio": "voice_note", "image": "photo"}.get(message.type, "file")
        self._blank = f"[{self._say(f'whatsapp.{kind}')}]"  # What is saved for a message with no words.

    async def reply(self) -> None:
        """Queue the reply, if the message gets one."""
        chat, message = self._chat, self._message
        if message.type in _WORDLESS:
            return
        await contacts.read(self._services)
        if message.type == "audio":
            await self._listen()
        wants_person = message.tapped == presenting.PERSON or self._says("app.talk_to_person")
        if self._says("whatsapp.stop_words"):
            await self._switch(stopped=True)
        elif chat.stopped and self._says("whatsapp.start_words"):
            await self._switch(stopped=False)
        elif chat.stopped and not (self._urgent or chat.with_staff):
            return
        elif self._code:
            await self._confirm_link()
        elif self._stranger and not self._urgent:
            await self._tell(self._how_to_join(), daily="join")
        elif message.tapped == presenting.ASSISTANT and chat.latest:
            if not await escalations.leave(self._services, chat.member.id, chat.latest["id"]):
                await self._tell(self._say("handover.left"))  # Otherwise the notice of it is the reply.
        elif wants_person and chat.may_ask_for_person(self._services):
            id = await chats.conversation(self._services, chat, self._language, any_age=True)
            await self._tell(await self._ask_for_person(id))
        elif self._asks_in_own_words() and chat.may_ask_for_person(self._services):
            self._language = language_of(self._services.desk, self._words, self._language)
            id = await chats.conversation(self._services, chat, self._language)
            await self._take_turn(await self._ask_for_person(id, self._words))
        else:
            await self._take_turn()

    @property
    def _urgent(self) -> bool:
        return self._intent.classification == "urgent"

    @property
    def _say(self) -> wording.Wording:
        return wording.of(self._services.desk, self._language)

    @property
    def _words(self) -> str:
        return self._channel.heard or self._message.words

    def _asks_in_own_words(self) -> bool:
        """Not if it is urgent or staff have the conversation: the turn itself tells them then."""
        if self._urgent or self._chat.with_staff or self._message.tapped or len(self._words) > MAX_CHARACTERS:
            return False
        return self._intent.kind == "person"

    def _says(self, key: str) -> bool:
        """Whether the whole message is one of a wording's phrases, in any of the desk's languages."""
        desk, typed = self._services.desk, fold(self._message.words).strip(" .!")
        phrases = (each for language in desk.languages for each in wording.of(desk, language)(key).split(","))
        return typed in (fold(phrase).strip() for phrase in phrases)

    async def _tell(self, text: str, daily: str | None = None) -> None:
        await self._channel.queue(presenting.notice(text), daily=daily)

    async def _confirm_link(self) -> None:
        member = self._chat.member
        if self._chat.linked:
            name = markdown.escape(member.name or member.email or self._services.desk.name)
            await self._tell(self._say("whatsapp.linked", name=name))
        else:
            await self._tell(self._say("whatsapp.wrong_code"), daily="wrong code")

    async def _listen(self) -> None:
        """Whoever sent a voice note, since it may be urgent. A retry keeps what was heard the first time."""
        services, channel = self._services, self._channel
        self._file = await media.fetch(services, self._message)
        if earlier := await self._saved():
            channel.heard = "" if earlier["content"] == self._blank else earlier["content"]
        elif self._file and not await channel.is_flooded():
            channel.heard = await media.transcribe(services, self._file)
        self._intent = intent.read(services.desk, channel.heard)

    async def _switch(self, *, stopped: bool) -> None:
        if await chats.switch(self._services, self._chat, self._message, stopped=stopped):
            content = presenting.notice(self._say("whatsapp.stopped" if stopped else "whatsapp.started"))
            await self._channel.queue(content, urgent=stopped)

    def _how_to_join(self) -> str:
        desk, site = self._services.desk, self._services.settings.helpdesk_url
        return paragraphs(
            self._say("whatsapp.members_only", desk=markdown.escape(desk.name)),
            self._say("whatsapp.how_to_link", link=f"<{site}>") if site else "",
            self._say("whatsapp.how_to_join", link=f"<{desk.links.upgrade}>") if desk.links.upgrade else "",
            Composer(self._services, self._language, self._urgent).with_contacts("chat.contact_us"),
        )

    async def _ask_for_person(self, id: UUID, reason: str | None = None) -> str:
        """Returns what to tell the member."""
        services, chat = self._services, self._chat
        self._channel.conversation = id
        guest = requests.GuestDetails(chat.address, None) if chat.member.guest else None
        try:
            _, alert = await requests.request(services, chat.member.id, id, reason, urgent=False, guest=guest)
        except Problem as problem:
            if problem.status not in (409, 429):
                raise
            return self._say(f"errors.{problem.wording}")
        if alert:
            await sending.send(services, alert, notify.SECONDS)
        if alert and await sending.reached_somebody(services, [alert]):
            said = self._say("handover.notified")
        else:
            said = Composer(services, self._language).with_contacts("handover.not_notified")
        return paragraphs(said, hours.away(services, self._say))

    async def _take_turn(self, reply: str = "") -> None:
        """With `reply`, the message is saved and gets that, in place of an answer."""
        services, message, channel = self._services, self._message, self._channel
        file = await media.fetch(services, message) if message.type == "image" else self._file
        text, choice = await self._tapped() if message.tapped else (self._words, None)
        if earlier := await self._saved():  # An earlier attempt got this far.
            text, channel.conversation = earlier["content"], earlier["conversation_id"]
        blank = self._blank
        text = text or blank

        features: Features = _FEATURES
        if reply:
            features = [_FixedReply(reply)]
        elif self._stranger:
            features = [_FixedReply(self._how_to_join())]
        elif text == blank or (message.type == "location" and not self._urgent):
            key = "whatsapp.type_instead" if message.type == "audio" else "whatsapp.words_please"
            features = [_FixedReply(self._say(key))]
        elif len(text) > MAX_CHARACTERS and not self._urgent:
            features = [_FixedReply(self._say("errors.text_too_long", limit=f"{MAX_CHARACTERS:,}"))]
        # The desk's own stand-in for a file must not switch the conversation's language.
        language = self._language if text == blank else None
        try:
            await turn.take(services, channel, Incoming(text, message.key, language, choice), features)
        except Problem as problem:
            await self._refuse(problem)
        if file and (saved := await self._saved()):
            await media.keep(services, saved["id"], file)

    async def _refuse(self, problem: Problem) -> None:
        if problem.code == "unknown_choice":
            await self._tell(self._say("chat.choice_changed"))
        elif problem.code == "rate_limit_exceeded" and problem.message:
            content = Content(text=markup.cut(problem.message, markup.TEXT_CHARACTERS))
            await self._channel.queue(content, urgent=self._urgent, daily=None if self._urgent else "quota")
        else:  # Such as too many in a minute. It is answered when WhatsApp posts it again.
            raise problem

    async def _tapped(self) -> tuple[str, str | None]:
        """The words that an option stands for, and the id of the choice if it is one."""
        tapped, chat = self._message.tapped, self._chat
        if tapped.startswith(presenting.ASK):
            return tapped.removeprefix(presenting.ASK), None
        if not tapped.startswith(presenting.CHOICE):
            return self._message.words, None
        id = tapped.removeprefix(presenting.CHOICE)
        offer = await self._services.db.one(
            """select c.id, offered->>'label' as label from helpdesk.conversations c
               join helpdesk.messages m on m.conversation_id = c.id, jsonb_array_elements(m.choices) offered
               where c.whatsapp_chat_id = %s and c.member_id = %s and offered->>'id' = %s""",
            (chat.id, chat.member.id, id),
        )
        self._channel.conversation = offer["id"] if offer else chat.latest["id"] if chat.latest else None
        return offer["label"] if offer else self._message.words, id

    async def _saved(self) -> Row | None:
        return await self._services.db.one(
            """select m.id, m.content, m.conversation_id
               from helpdesk.turns t join helpdesk.messages m on m.id = t.question_id
               where t.member_id = %s and t.idempotency_key = %s""",
            (self._chat.member.id, self._message.key),
        )
