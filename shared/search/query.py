"""A question, with the conversation that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from shared.knowledge.lexicon import lexicon

_CHARACTERS = 2000
_EARLIER_CHARACTERS = 500


@dataclass(frozen=True)
class Query:
    text: str
    language: str
    history: Sequence[tuple[str, str]] = ()  # Role ("user" or "assistant") and text, oldest first.

    @cached_property
    def parts(self) -> dict[str, str]:
        """The texts that are matched, each on its own so that old turns cannot drown the new one."""
        asked = [text[:_EARLIER_CHARACTERS] for role, text in self.history if role == "user"]
        replied = [text[:_EARLIER_CHARACTERS] for role, text in self.history if role != "user"]
        parts = {
            "message": self.text[:_CHARACTERS],
            "asked": "".join(asked[-1:]),
            "replied": "".join(replied[-1:]),
            "before": "\n".join(asked[-3:-1] + replied[-2:-1]),
        }
        return {name: text for name, text in parts.items() if name == "message" or text.strip()}

    @cached_property
    def to_embed(self) -> dict[str, str]:
        texts = {"message": self.parts["message"]}
        if earlier := [self.parts[name] for name in ("asked", "replied") if name in self.parts]:
            texts["context"] = "\n".join([*earlier, texts["message"]])
        if self.language != "en":
            gloss = lexicon(None, self.language).gloss
            texts |= {f"glossed {name}": gloss(text) or text for name, text in texts.items()}
        return texts


def texts_to_embed(query: Query) -> list[str]:
    """Embed these in one call, and give `search` their vectors in the same order."""
    return list(query.to_embed.values())
