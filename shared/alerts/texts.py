"""What an alert says. The same alert always gives the same words, since a retry must match its first try."""

import re
import unicodedata
from dataclasses import dataclass

from shared.core.database import Row
from shared.services import Services
from shared.text import wording

# Stands in a stored body where the questions that it quotes go.
QUESTIONS = "{questions}"

_HEADLINES = {
    "escalation": "A member asks for a person",
    "reminder": "Reminder: a member is still waiting for a person",
    "urgent": "URGENT message from a member",
    "assigned": "A conversation has been assigned to you",
    "member_wrote": "A member has written to you",
    "test": "Test alert",
}
_PRIORITIES = {1: "High", 2: "Medium", 3: "Low"}
# Meta refuses a filled template of more than 1,024 characters.
_NAME_CHARACTERS, _WHATSAPP_CHARACTERS = 60, 400

# Mail programs and WhatsApp turn whatever looks like an address into a link.
_LINK_MARK = re.compile(r"(?<=\w)[.。．](?=[^\W\d_]{2}|\d+\.\d+\.\d)|:(?=//)")
_WHATSAPP_STYLES = str.maketrans("*_~`", "∗＿∼ˋ")


@dataclass(frozen=True)
class Texts:
    subject: str
    body: str
    # For the template: what happened, who, what they said, and the link.
    parameters: tuple[str, ...] = ()


def of(services: Services, alert: Row) -> Texts:
    desk = services.desk
    site = services.settings.helpdesk_url.rstrip("/")
    if alert["kind"] == "operator":
        asked = "".join(f"> {line(text, 160)} (asked by {people})\n" for people, text in alert["questions"])
        return Texts(f"{desk.name}: {alert['subject']}", alert["body"].replace(QUESTIONS, asked))
    if alert["kind"] == "unread_reply":
        say = wording.of(desk, alert["language"])
        subject = say("handover.unread_subject", desk=desk.name)
        if alert["guest"]:  # A guest's session lives in one browser, so no link would open the conversation.
            return Texts(subject, say("handover.guest_body", reply=alert["words"], desk=desk.name))
        # The reply itself stays behind the sign-in: others may read this mailbox.
        link = f"{site}/?conversation={alert['conversation_id']}"
        return Texts(subject, say("handover.unread_body", link=link))

    headline = _HEADLINES[alert["kind"]]
    if alert["kind"] in ("escalation", "reminder"):
        headline += f" ({_PRIORITIES[alert['priority']].lower()} priority)"
    if alert["kind"] == "test":
        name, words, link = "Nobody", "This is a test. Alerts reach you here.", f"{site}/admin"
    else:
        name = line(alert["name"] or "", _NAME_CHARACTERS) or ("A guest" if alert["guest"] else "A member")
        words = (alert["words"] or "").strip() or "No reason given."
        link = f"{site}/admin?conversation={alert['conversation_id']}"
    return Texts(
        f"{headline}: {desk.name}" if alert["kind"] == "test" else f"{headline}: {name}",
        f"{headline}\n\nFrom: {name}\n\n{quote(words)}\n\nOpen it in the console:\n{link}\n\n{desk.name}",
        (
            headline,
            name.translate(_WHATSAPP_STYLES),
            line(words, _WHATSAPP_CHARACTERS).translate(_WHATSAPP_STYLES) or "-",
            link,
        ),
    )


def line(text: str, characters: int) -> str:
    """A member's words on one line, which is all that a subject or a template's parameter may hold."""
    flat = " ".join(_inert(text).split())
    return flat if len(flat) <= characters else flat[: characters - 1].rstrip() + "…"


def quote(text: str) -> str:
    """A member's words with each line marked as theirs, so that none can pass for the desk's own."""
    return "\n".join(f"> {_inert(each)}" for each in text.splitlines())


def _inert(text: str) -> str:
    visible = "".join(each for each in text if each.isspace() or not _hidden(each))
    return _LINK_MARK.sub(r"[\g<0>]", visible)


def _hidden(character: str) -> bool:
    """Control characters and those that reorder text, but not the joiners that scripts and emoji need."""
    return unicodedata.category(character) in ("Cc", "Cf") and character not in "\u200c\u200d"
