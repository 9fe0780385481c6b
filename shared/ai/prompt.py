"""What goes to a model, and what it cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Tokens = dict[str, tuple[int, int]]
"""Tokens in and out, by model id."""


@dataclass(frozen=True)
class Prompt:
    instruction: str  # Only our own words and the desk's: never a member's or an article's.
    turns: Sequence[tuple[Literal["user", "model"], str]]
    schema: dict[str, Any]
    images: Sequence[bytes] = ()  # JPEG, sent with the last turn.


def total(tokens: Tokens) -> int:
    return sum(sum(pair) for pair in tokens.values())
