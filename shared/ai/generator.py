"""What the desk needs from a vendor whose models write."""

from collections.abc import AsyncGenerator
from typing import Protocol

from shared.ai.prompt import Prompt, Tokens


class Generator(Protocol):
    def write(self, model: str, prompt: Prompt, tokens: Tokens) -> AsyncGenerator[str]:
        """Stream the reply's JSON text, with its fields in the schema's order, and add its cost to `tokens`.

        The reply is whole, or this raises `AIFailure`. It has no deadline and makes no second attempt.
        """
