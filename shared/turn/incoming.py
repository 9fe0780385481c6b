"""A member's message, and what the rules make of it before any model sees it."""

from dataclasses import dataclass, replace

from shared.core.models import Classification
from shared.services import Services
from shared.text import intent as intents
from shared.text.detect import language_of
from shared.text.intent import Intent
from shared.turn import digest
from shared.turn.choices import Pick

MAX_CHARACTERS = 2000


@dataclass(frozen=True)
class Incoming:
    text: str
    key: str  # The same on every retry of this message.
    language: str | None = None  # Switches the conversation to it.
    choice: str | None = None  # The id of a choice that was offered.


@dataclass(frozen=True)
class ParsedMessage:
    text: str
    intent: Intent
    language: str  # A guess, for when the conversation's is not known.
    digest: str
    pick: Pick | None = None  # The message takes a choice, or turns them down.

    def is_urgent(self, answered_as: Classification | None = None) -> bool:
        """The rules or the model may find a message urgent, and neither can overrule the other."""
        return "urgent" in (self.intent.classification, answered_as)


def parse(services: Services, incoming: Incoming) -> ParsedMessage:
    text, intent = incoming.text, intents.read(services.desk, incoming.text)
    language = intent.language or incoming.language or language_of(services.desk, text)
    # All of one day's greetings count as the same message, whatever their words.
    subject = text if intent.kind == "question" else f"\n{intent.kind}\n{services.today}"
    return ParsedMessage(text, intent, language, digest.of(subject))


def with_pick(message: ParsedMessage, pick: Pick) -> ParsedMessage:
    """A choice's label is the desk's own text, so it is never urgent. Other urgent text ignores the pick."""
    if message.is_urgent() and not (pick.choice and pick.choice.label == message.text):
        return message
    intent = Intent("question", "informational")
    return replace(message, pick=pick, intent=intent, digest=digest.of(message.text))
