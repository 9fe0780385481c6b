"""What search needs from a model that reads a question and a passage together."""

from collections.abc import Sequence
from typing import Protocol


class Reranker(Protocol):
    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The log odds that each (question, passage) pair's passage answers. Raises `AIFailure`."""
