"""The words around an answer: contacts, labels and notices, in the conversation's language."""

from shared.conversations import contacts
from shared.conversations.contacts import ShownContact
from shared.conversations.messages import Source
from shared.core.desk import Desk
from shared.core.services import Services
from shared.text import markdown, wording
from shared.text.wording import Wording
from shared.turn import choices
from shared.turn.answer import Answer, Quotation
from shared.turn.context import Turn


def all_contacts(turn: Turn) -> list[ShownContact]:
    return contacts.shown(contacts.known(turn.services), turn.language)


def show(turn: Turn, answer: Answer) -> None:
    """Stream what there is so far."""
    turn.stream.show(paragraphs(emergency(turn), _labelled(turn.services.desk, turn.say, answer)))


def outcome(services: Services, language: str, answer: Answer) -> str:
    """What a reply says to a question: the answer with its labels, the choices, or "I don't know"."""
    say = wording.of(services.desk, language)
    if answer.text:
        return _labelled(services.desk, say, answer)
    if answer.choices:
        return _numbered(services.desk, say, answer.choices)
    return _referral(services, say, "chat.not_covered")


def for_question(turn: Turn, answer: Answer) -> str:
    if turn.urgent and not (answer.text or answer.choices):
        return with_contacts(turn, "chat.urgent_alone")
    if answer.small_talk and not answer.text:
        return turn.say("chat.acknowledgement")
    return outcome(turn.services, turn.language, answer)


def for_pick(turn: Turn, pick: choices.Pick, answer: Answer) -> str:
    if pick.choice is None:
        return _referral(turn.services, turn.say, "chat.none_of_these")
    return outcome(turn.services, turn.language, answer) if answer.text else turn.say("chat.choice_changed")


def for_small_talk(turn: Turn) -> str:
    """The reply to anything that is no question for the documents."""
    desk, member, kind = turn.services.desk, turn.entry.member, turn.intent.kind
    if kind == "person" and member.paid:
        return turn.say("chat.offer_person")
    if kind == "person" and (member.guest or turn.urgent):
        return with_contacts(turn, "chat.contact_us")
    if kind == "person":
        return paragraphs(with_contacts(turn, "chat.offer_upgrade"), upgrade_link(turn))
    if kind == "rewards":
        return turn.say("chat.rewards" if desk.features.points else "chat.no_rewards", points=member.points)
    reply = turn.say(f"chat.{kind}", desk=desk.name)
    # A bare "help" is read as `about`, and a few who type it are in trouble.
    return paragraphs(reply, with_contacts(turn, "chat.contact_us")) if kind == "about" else reply


def emergency(turn: Turn) -> str:
    """What an urgent reply leads with."""
    numbers = [contact for contact in all_contacts(turn) if contact.emergency] if turn.urgent else []
    return paragraphs(turn.say("chat.urgent"), contacts.as_list(numbers)) if numbers else ""


def with_contacts(turn: Turn, key: str) -> str:
    # An urgent reply has already led with the emergency ones, and repeats them only for want of others.
    every = all_contacts(turn)
    listed = [contact for contact in every if not (turn.urgent and contact.emergency)] or every
    return paragraphs(turn.say(key), contacts.as_list(sorted(listed, key=lambda contact: contact.emergency)))


def upgrade_link(turn: Turn) -> str:
    link = turn.services.desk.links.upgrade
    return f"[{turn.say('chat.upgrade')}](<{link}>)" if link else ""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _referral(services: Services, say: Wording, key: str) -> str:
    """The ordinary contacts. Nothing suggests an emergency, so those for one follow in a quiet line."""
    every = contacts.shown(contacts.known(services), say.language)
    ordinary = contacts.as_list([contact for contact in every if not contact.emergency])
    lines = contacts.as_list([contact for contact in every if contact.emergency]).splitlines()
    quiet = " · ".join(line.removeprefix("- ") for line in lines)
    return paragraphs(say(key), ordinary, quiet and f"*{say('chat.in_an_emergency', contacts=quiet)}*")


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
    body = [_quotation(say, each) for each in answer.quotations] or [answer.text]
    return paragraphs(_other_region(desk, say, answer.sources), *body)


def _other_region(desk: Desk, say: Wording, sources: list[Source]) -> str:
    elsewhere = {source.region or "" for source in sources if source.other_region}
    names = ", ".join(sorted(desk.regions[key].name if key in desk.regions else key for key in elsewhere))
    return say("chat.other_region", region=markdown.escape(names)) if elsewhere else ""


def _quotation(say: Wording, quotation: Quotation) -> str:
    language = quotation.source.language
    name = say.tables["languages"].get(language, language)
    return paragraphs(
        say("chat.quote_in_other_language", language=name) if language != say.language else "",
        quotation.source.passage,
        f"*{say('chat.quote_continues')}*" if quotation.continues else "",
        quotation.dated and f"*{say('chat.quote_dated', date=markdown.escape(quotation.dated))}*",
    )
