"""What search needs from models that take a closer look at its best passages."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Relevance(NamedTuple):
    log_odds: float  # That the passage answers, from a model that reads it together with the question.
    cosine: float  # From a second embedding model, whose mistakes are not those of the first.


class Reranker(Protocol):
    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[Relevance]:
        """For each question and passage. Raises `AIFailure`."""
