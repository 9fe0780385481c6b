"""An embedder that runs in the process, for desks with no key."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from shared.ai.embedder import Embedding, fitted
from shared.ai.local_model import LocalModel

# Questions have threads of their own, so that none waits behind an import.
_question_threads = ThreadPoolExecutor(4)
_passage_threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))


class LocalEmbedder:
    model: str
    network: LocalModel

    def load(self) -> None:
        self.network.load()

    async def embed_questions(self, texts: Sequence[str]) -> list[Embedding]:
        run = asyncio.get_running_loop().run_in_executor
        return [await run(_question_threads, self._embed, text) for text in texts]

    async def embed_passages(self, titles_and_texts: Sequence[tuple[str, str]]) -> list[Embedding]:
        run = asyncio.get_running_loop().run_in_executor
        texts = (f"{title}\n{text}".strip() for title, text in titles_and_texts)
        return await asyncio.gather(*(run(_passage_threads, self._embed, text) for text in texts))

    def _embed(self, text: str) -> Embedding:
        return fitted(self.network.run(text).tolist())
