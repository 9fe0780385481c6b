"""What a member wants from a message, by rules alone, so that it is known in every tier."""

from dataclasses import dataclass
from typing import Literal

from shared.core.desk import Desk
from shared.core.models import Classification
from shared.text import phrases, urgent
from shared.text.phrases import Phrasebook, PhraseMatches
from shared.text.spelling import is_keyboard_noise
from shared.text.tokeniser import fold, words

Kind = Literal[
    "question", "greeting", "thanks", "farewell", "acknowledgement", "about", "person", "language", "rewards"
]

# "Ok, thanks, bye" is answered as the first of these that it holds.
_SMALL_TALK: tuple[Kind, ...] = ("about", "person", "farewell", "thanks", "greeting", "acknowledgement")


@dataclass(frozen=True)
class Intent:
    kind: Kind
    classification: Classification
    language: str | None = None  # The one that the member asked for, not the one that they wrote in.


def read(desk: Desk, text: str) -> Intent:
    if fold(text).strip().rstrip(".!?") == ".rewards":
        return Intent("rewards", "informational")
    book = phrases.of(desk)
    message = PhraseMatches(book, text)
    language = _language_asked_for(desk, book, message)
    kind = _kind(message, language)
    if urgent.is_urgent(message):
        return Intent("person" if kind == "person" else "question", "urgent", language)
    guides = kind == "person" or (kind == "question" and message.found["guidance"])
    return Intent(kind, "guidance" if guides else "informational", language)


def seeks_an_answer(desk: Desk, text: str) -> bool:
    return urgent.seeks_an_answer(PhraseMatches(phrases.of(desk), text))


def is_gibberish(desk: Desk, text: str) -> bool:
    """Whether a text has no words, repeats one, or is mostly keys struck at random."""
    found = [word for word in words(text) if not word.isdigit()]
    if len(found) > 3 * len(set(found)) and len(set(found)) < 4:
        return True
    known = phrases.of(desk).by_word
    noise = sum(len(word) for word in found if word not in known and is_keyboard_noise(word))
    return 2 * noise >= sum(map(len, found))


def _kind(message: PhraseMatches, language: str | None) -> Kind:
    found = message.found
    if found["handover"] & ~found["harmless"]:
        return "person"
    rest = message.words
    for name in (*_SMALL_TALK, "filler", "switch", "unread"):
        rest &= ~found[name]
    if rest:
        return "question"
    if language and not found["person"]:
        return "language"
    # A thumbs-up or a lone question mark leaves nothing to search for.
    otherwise: Kind = "question" if message.words else "acknowledgement"
    return next((kind for kind in _SMALL_TALK if found[kind]), otherwise)


def _language_asked_for(desk: Desk, book: Phrasebook, message: PhraseMatches) -> str | None:
    named = {language: message.places_of(book.names[language]) for language in desk.languages}
    unread = message.found["unread"]
    wanted = message.found["switch"] & ~unread & ~message.found["harmless"]
    last = max(named, key=lambda language: named[language] & wanted)
    if named[last] & wanted:
        return last
    return next((language for language in named if unread and not named[language] & unread), None)
