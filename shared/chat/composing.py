"""The words around an answer: contacts, labels and notices, in the conversation's language."""

from shared import contacts, markdown
from shared.chat.answer import Answer
from shared.chat.context import Turn
from shared.contacts import ShownContact


def all_contacts(turn: Turn) -> list[ShownContact]:
    return contacts.shown(contacts.known(turn.services), turn.language)


def show(turn: Turn, answer: Answer) -> None:
    """Stream what there is so far."""
    turn.stream.show(paragraphs(emergency(turn), _labelled(turn, answer)))


def for_question(turn: Turn, answer: Answer) -> str:
    if answer.text:
        return _labelled(turn, answer)
    if turn.urgent:
        return with_contacts(turn, "chat.urgent_alone")
    return turn.say("chat.acknowledgement") if answer.small_talk else with_contacts(turn, "chat.not_covered")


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


def _labelled(turn: Turn, answer: Answer) -> str:
    if not answer.text:
        return ""
    labels = []
    regions = turn.services.desk.regions
    if elsewhere := {source.region or "" for source in answer.sources if source.other_region}:
        names = ", ".join(sorted(regions[key].name if key in regions else key for key in elsewhere))
        labels.append(turn.say("chat.other_region", region=markdown.escape(names)))
    if answer.quoted and (language := answer.sources[0].language) != turn.language:
        name = turn.say.tables["languages"].get(language, language)
        labels.append(turn.say("chat.quote_in_other_language", language=name))
    return paragraphs(*labels, answer.text)
