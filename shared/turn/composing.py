"""The words around an answer: contacts, labels and notices, in the conversation's language."""

from dataclasses import dataclass
from functools import cached_property

from shared.conversations import contacts
from shared.conversations.contacts import ShownContact
from shared.conversations.messages import Source
from shared.core.desk import Desk
from shared.members.members import Member
from shared.services import Services
from shared.text import markdown, wording
from shared.text.intent import Kind
from shared.text.wording import Wording
from shared.turn import choices
from shared.turn.answer import Answer, Quotation
from shared.turn.context import Turn


@dataclass(frozen=True)
class Composer:
    services: Services
    language: str
    urgent: bool = False

    @cached_property
    def say(self) -> Wording:
        return wording.of(self.services.desk, self.language)

    @cached_property
    def contacts(self) -> list[ShownContact]:
        return contacts.shown(contacts.known(self.services), self.language)

    def so_far(self, answer: Answer) -> str:
        """What to show while the answer is being written."""
        return paragraphs(self.emergency(), _labelled(self.services.desk, self.say, answer))

    def body(self, turn: Turn, answer: Answer | None, ready: Answer | None) -> str:
        """`answer` is None unless the message is a question. `ready` is a feature's reply to a command."""
        if answer is None:
            return ready.text if ready else self._for_small_talk(turn.message.intent.kind, turn.entry.member)
        if self.urgent and not (answer.text or answer.choices):
            return self.with_contacts("chat.urgent_alone")
        if answer.small_talk and not answer.text:
            return self.say("chat.acknowledgement")
        return outcome(self.services, self.language, answer)

    def for_pick(self, pick: choices.Pick, answer: Answer) -> str:
        if pick.choice is None:
            return _referral(self.services, self.say, "chat.none_of_these")
        return (
            outcome(self.services, self.language, answer) if answer.text else self.say("chat.choice_changed")
        )

    def emergency(self) -> str:
        """What an urgent reply leads with."""
        numbers = [contact for contact in self.contacts if contact.emergency] if self.urgent else []
        return paragraphs(self.say("chat.urgent"), contacts.as_list(numbers)) if numbers else ""

    def with_contacts(self, key: str) -> str:
        # An urgent reply has already led with the emergency ones, and repeats them only if that is all.
        listed = [each for each in self.contacts if not (self.urgent and each.emergency)] or self.contacts
        return paragraphs(self.say(key), contacts.as_list(sorted(listed, key=lambda each: each.emergency)))

    def alert_note(self, alerted: bool) -> str:
        return self.say("chat.staff_alerted") if alerted else ""

    def _for_small_talk(self, kind: Kind, member: Member) -> str:
        desk = self.services.desk
        if kind == "person" and desk.handover.allows(member.plan):
            return self.say("chat.offer_person")
        if kind == "person" and (member.guest or self.urgent):
            return self.with_contacts("chat.contact_us")
        if kind == "person":
            link = f"[{self.say('chat.upgrade')}](<{desk.links.upgrade}>)" if desk.links.upgrade else ""
            return paragraphs(self.with_contacts("chat.offer_upgrade"), link)
        # A feature can make small talk of what the rules took for a question, such as a bare "yes".
        reply = self.say("chat.acknowledgement" if kind == "question" else f"chat.{kind}", desk=desk.name)
        if kind != "about":
            return reply
        # A bare "help" is read as `about`, and a few who type it are in trouble.
        ordinary, for_an_emergency = _contact_lists(self.services, self.say)
        return paragraphs(reply, ordinary and self.say("chat.contact_us"), ordinary, for_an_emergency)


def outcome(services: Services, language: str, answer: Answer) -> str:
    """What a reply says to a question: the answer with its labels, the choices, or "I don't know"."""
    say = wording.of(services.desk, language)
    if answer.text:
        return _labelled(services.desk, say, answer)
    if answer.choices:
        return _numbered(services.desk, say, answer.choices)
    return _referral(services, say, "chat.not_covered")


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _referral(services: Services, say: Wording, key: str) -> str:
    return paragraphs(say(key), *_contact_lists(services, say))


def _contact_lists(services: Services, say: Wording) -> tuple[str, str]:
    """The ordinary contacts. Nothing suggests an emergency, so those for one follow in a quiet line."""
    every = contacts.shown(contacts.known(services), say.language)
    ordinary = contacts.as_list([contact for contact in every if not contact.emergency])
    lines = contacts.as_list([contact for contact in every if contact.emergency]).splitlines()
    quiet = " · ".join(line.removeprefix("- ") for line in lines)
    return ordinary, quiet and f"*{say('chat.in_an_emergency', contacts=quiet)}*"


def _numbered(desk: Desk, say: Wording, offered: list[Quotation]) -> str:
    """For a client that shows only text. The chat puts buttons in place of the list and the line after it."""
    items = []
    for number, each in enumerate(offered, 1):
        label, preview = map(markdown.escape, (choices.label(desk, each), choices.preview(each)))
        items.append(f"{number}. **{label}**: {preview}" if preview else f"{number}. **{label}**")
    lead = say("chat.choices" if len(offered) > 1 else "chat.one_choice")
    return paragraphs(lead, "\n".join(items), say("chat.choose_by_number"))


def _labelled(desk: Desk, say: Wording, answer: Answer) -> str:
    if not answer.text:
        return ""
    body = [_quotation(desk, say, each) for each in answer.quotations] or [answer.text]
    return paragraphs(_other_region(desk, say, answer.sources), *body)


def _other_region(desk: Desk, say: Wording, sources: list[Source]) -> str:
    elsewhere = {source.region or "" for source in sources if source.other_region}
    names = ", ".join(sorted(desk.regions[key].name if key in desk.regions else key for key in elsewhere))
    return say("chat.other_region", region=markdown.escape(names)) if elsewhere else ""


def _quotation(desk: Desk, say: Wording, quotation: Quotation) -> str:
    language = quotation.source.language
    name = wording.name_of(desk, language, say.language)
    return paragraphs(
        say("chat.quote_in_other_language", language=name) if language != say.language else "",
        quotation.source.passage,
        f"*{say('chat.quote_continues')}*" if quotation.continues else "",
        quotation.dated and f"*{say('chat.quote_dated', date=markdown.escape(quotation.dated))}*",
    )
