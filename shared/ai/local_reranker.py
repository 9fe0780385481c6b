"""The reranker of a host that has the `local` extra: two small English models."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from shared.ai.failures import AIFailure
from shared.ai.local_model import LocalModel
from shared.ai.reranker import Relevance

CROSS_ENCODER = LocalModel("cross-encoder/ms-marco-MiniLM-L6-v2")
EMBEDDER = LocalModel("intfloat/e5-small-v2")
_MOST_WAITING = 8  # Questions beyond this many at once are searched without the reranker, instead of waiting.

_threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))


class LocalReranker:
    def __init__(self) -> None:
        self._waiting = 0

    def load(self) -> None:
        CROSS_ENCODER.load()
        EMBEDDER.load()

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[Relevance]:
        if self._waiting >= _MOST_WAITING:
            raise AIFailure("the reranker is busy")
        self._waiting += 1
        try:
            run = asyncio.get_running_loop().run_in_executor
            return await asyncio.gather(*(run(_threads, _score, *pair) for pair in pairs))
        finally:
            self._waiting -= 1


def _score(question: str, passage: str) -> Relevance:
    cosine = _vector(f"passage: {passage}") @ _vector(f"query: {question}")
    return Relevance(CROSS_ENCODER.run((question, passage)).item(), cosine.item())


@lru_cache(4096)
def _vector(text: str) -> Any:
    return EMBEDDER.run(text)
