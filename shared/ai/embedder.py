"""What search needs from an embedding model."""

from collections.abc import Sequence
from typing import Protocol

DIMENSIONS = 768
MAX_BATCH = 100

Embedding = list[float]


class Embedder(Protocol):
    """Returns one unit vector of `DIMENSIONS` for each of up to `MAX_BATCH` texts, or raises `AIFailure`."""

    @property
    def model(self) -> str:
        """Stored with each vector, since those of different models cannot be compared."""

    async def embed_questions(self, texts: Sequence[str]) -> list[Embedding]: ...

    async def embed_passages(self, titles_and_texts: Sequence[tuple[str, str]]) -> list[Embedding]: ...
