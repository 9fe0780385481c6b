"""Asking for a letter in words, and agreeing to one. Rules read both, so no model can start a draft."""

from dataclasses import dataclass
from functools import lru_cache

from shared.core.desk import Desk
from shared.text import phrases, wording
from shared.text.intent import Intent
from shared.text.rules import listed, tables_of
from shared.text.tokeniser import words

_OPENING = 0b11110  # The places of a message's first four words.
_SPARE_WORDS = 2
_OTHER_BUSINESS = ("person", "language", "rewards")
_matches = lru_cache(8)(phrases.PhraseMatches)  # A turn reads its message three times.


@dataclass(frozen=True)
class Wish:
    asks: bool = False
    agrees: bool = False
    declines: bool = False
    bare: bool = False  # The message says nothing else, so there is nothing to search for.

    @property
    def kind(self) -> str | None:
        """For the ledger, which charges a bare "yes" or "letter" only when the model is waiting for it."""
        if not self.bare:
            return None
        return "yes" if self.agrees else "letter" if self.asks else "small_talk"


def read(desk: Desk, text: str, intent: Intent) -> Wish:
    if not desk.features.letters or intent.classification == "urgent" or intent.kind in _OTHER_BUSINESS:
        return Wish()
    message = _matches(phrases.of(desk), text)
    found = message.found
    refuses = bool(found["no"] & (_OPENING | found["letter"]))
    unsure = refuses or bool(message.question_marks)
    rest = message.words & ~found["filler"] & ~found["greeting"]

    if found["yes"] and not unsure and not rest & ~found["yes"]:
        return Wish(agrees=True, bare=True)
    if refuses and not rest & ~found["no"] & ~found["thanks"]:
        return Wish(declines=True, bare=True)

    languages = [wording.of(desk, language) for language in desk.languages]
    # "Ok" may open any message, so before other words only a plain yes will do.
    agrees = not unsure and any(words(text)[:1] == words(say("letter_chat.yes")) for say in languages)
    if refuses or not found["letter"]:
        return Wish(agrees=agrees)
    common = listed(tables_of(desk), "common")
    rest &= ~found["letter"] & ~found["guidance"] & ~message.places_of(common)
    return Wish(
        asks=True, agrees=agrees, bare=not (agrees or found["guidance"]) and rest.bit_count() < _SPARE_WORDS
    )
