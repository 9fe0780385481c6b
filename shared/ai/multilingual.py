"""An embedding model for about fifty languages that runs in the process. Mizo is not among them."""

import asyncio
from collections.abc import Sequence

from shared.ai.embedder import Embedding, fitted
from shared.ai.local_model import LocalModel

_MODEL = LocalModel("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")


class Multilingual:
    model = _MODEL.name

    def load(self) -> None:
        _MODEL.load()

    async def embed_questions(self, texts: Sequence[str]) -> list[Embedding]:
        return await asyncio.to_thread(lambda: [fitted(_MODEL.run(text).tolist()) for text in texts])

    async def embed_passages(self, titles_and_texts: Sequence[tuple[str, str]]) -> list[Embedding]:
        return await self.embed_questions([f"{title}\n{text}".strip() for title, text in titles_and_texts])
