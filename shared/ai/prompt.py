"""What goes to a model, and what it cost."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Tokens = dict[str, tuple[int, int]]
"""Tokens in and out, by model id."""

REPLY_TOKENS = 1500
_CHARACTERS_A_TOKEN = 3  # On the low side, since a prompt that is too long is refused or cut.


@dataclass(frozen=True)
class Prompt:
    instruction: str  # Only our own words and the desk's: never a member's or an article's.
    turns: Sequence[tuple[Literal["user", "model"], str]]
    schema: dict[str, Any]
    images: Sequence[bytes] = ()  # JPEG, sent with the last turn.
    audio: tuple[str, bytes] | None = None  # A recording with its media type, likewise.

    @property
    def characters(self) -> int:
        return len(self.instruction) + len(json.dumps(self.schema)) + sum(len(text) for _, text in self.turns)


def estimated_tokens(characters: int) -> int:
    return math.ceil(characters / _CHARACTERS_A_TOKEN)


def reply_tokens(context_tokens: int | None) -> int:
    """The longest reply to ask of a model whose context holds so many, if that is known."""
    return min(REPLY_TOKENS, context_tokens // 4) if context_tokens else REPLY_TOKENS


def prompt_characters(context_tokens: int) -> int:
    """The longest prompt that leaves room for that reply."""
    return (context_tokens - reply_tokens(context_tokens)) * _CHARACTERS_A_TOKEN


def total(tokens: Tokens) -> int:
    return sum(sum(pair) for pair in tokens.values())
