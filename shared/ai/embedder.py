"""What search needs from an embedding model."""

import hashlib
import math
from collections.abc import Sequence
from typing import Protocol

from shared.ai.failures import Outage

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


def fitted(vector: Sequence[float]) -> Embedding:
    """A unit vector of `DIMENSIONS`, from one of any width.

    A narrower one is padded, which keeps its cosines. The rest of a wider one is added onto its start with
    scattered signs, which keeps them to about 0.03. Cutting it off would suit only models trained for that.
    Stored vectors depend on these signs.
    """
    values = [*vector[:DIMENSIONS], *[0.0] * (DIMENSIONS - len(vector))]
    signs = hashlib.shake_128(b"signs").digest(len(vector))
    for place in range(DIMENSIONS, len(vector)):
        values[place % DIMENSIONS] += (1 if signs[place] % 2 else -1) * vector[place]
    length = math.hypot(*values)
    if not 0 < length < math.inf:
        raise Outage(f"an unusable vector of {len(vector)} values came")
    return [value / length for value in values]
