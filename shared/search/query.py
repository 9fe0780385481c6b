"""A question, with the conversation that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from shared.desk import Desk
from shared.knowledge.lexicon import is_english, lexicon
from shared.knowledge.words import grammar, words_in
from shared.language.detect import language_of

_CHARACTERS = 2000
_EARLIER_CHARACTERS = 500


@dataclass(frozen=True)
class Query:
    text: str
    language: str  # To reply in. The text may be written in another.
    history: Sequence[tuple[str, str]] = ()  # Role ("user" or "assistant") and text, oldest first.

    @property
    def message(self) -> str:
        return self.text[:_CHARACTERS]

    @property
    def earlier(self) -> list[str]:
        """The last question, the last reply, and the turns before those together."""
        asked = [text[:_EARLIER_CHARACTERS] for role, text in self.history if role == "user"]
        replied = [text[:_EARLIER_CHARACTERS] for role, text in self.history if role != "user"]
        texts = [*asked[-1:], *replied[-1:], "\n".join(asked[-3:-1] + replied[-2:-1])]
        return [text for text in texts if text.strip()]


def written_in(desk: Desk, text: str, expected: str) -> str:
    """People write Mizo in an English conversation, and the reverse, often in two or three bare words."""
    words = set(filter(str.isalpha, words_in(text)))
    languages = dict.fromkeys((expected, *desk.languages))
    small = [grammar(desk, language).stop_words & words for language in languages]
    if len(set(small)) > 1:
        return language_of(desk, text)
    # No grammar word tells them apart. One word that is not English decides, since English ones are borrowed.
    words -= small[0]
    english = set(filter(is_english, words))
    for language in languages:
        if language != "en":
            own = set(filter(lexicon(desk, language).has, words))
            if own - english or (language == expected and 2 * len(own) >= len(english)):
                return language
    return "en" if english else expected


def texts_to_embed(desk: Desk, query: Query) -> list[str]:
    """Embed these in one call, and give `search` their vectors in the same order.

    The second is for a model that does not understand the question's language.
    """
    language = written_in(desk, query.message, query.language)
    if language == "en":
        return [query.message]
    return [query.message, lexicon(desk, language).gloss(query.message) or query.message]
