"""A question, with the conversation that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from shared.knowledge.lexicon import lexicon

_CHARACTERS = 2000
_EARLIER_CHARACTERS = 500


@dataclass(frozen=True)
class Query:
    text: str
    language: str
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


def texts_to_embed(query: Query) -> list[str]:
    """Embed these in one call, and give `search` their vectors in the same order.

    The second is for a model that does not understand the question's language.
    """
    if query.language == "en":
        return [query.message]
    return [query.message, lexicon(None, query.language).gloss(query.message) or query.message]
