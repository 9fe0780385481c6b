"""What photos and a letter add to a turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from shared.chat.answer import Answer
from shared.chat.context import Turn
from shared.search import Result


@dataclass(frozen=True)
class Attachments:
    images: Sequence[bytes] = ()  # JPEG.
    instruction: str = ""  # Added to the system instruction, so never a member's words.
    data: str = ""  # Added to the last turn.
    fields: dict[str, Any] = field(default_factory=dict)  # Schema properties that ride behind the answer.
    may_converse: bool = False  # A reply that states no fact may cite nothing.


async def load(turn: Turn) -> Attachments:
    """Called just before the model is."""
    return Attachments()


async def keep(turn: Turn, fields: dict[str, Any], passages: Sequence[Result]) -> None:
    """Called with the model's whole reply, once it has passed the check."""


def note(turn: Turn, answer: Answer) -> str:
    """A paragraph to put after the answer."""
    return ""
