"""Embedders for measuring: one that remembers its vectors, and one with another range of cosines."""

import math
import sqlite3
from array import array

from platformdirs import user_cache_path

from shared.ai.embedder import DIMENSIONS
from shared.ai.minilm import MiniLM


class Remembering:
    """MiniLM, with its vectors kept on disk between runs."""

    model = MiniLM.model

    def __init__(self):
        self.db = sqlite3.connect(user_cache_path("helpdesk", ensure_exists=True) / "benchmark-vectors.db")
        self.db.execute("create table if not exists vectors (text text primary key, vector blob)")

    async def embed_questions(self, texts):
        return [await self._vector(text) for text in texts]

    async def embed_passages(self, titles_and_texts):
        return [await self._vector(f"{title}\n{text}".strip()) for title, text in titles_and_texts]

    async def _vector(self, text):
        if row := self.db.execute("select vector from vectors where text = ?", [text]).fetchone():
            vector = array("f", row[0]).tolist()
            return vector + [0.0] * (DIMENSIONS - len(vector))
        (vector,) = await MiniLM().embed_questions([text])
        with self.db:
            self.db.execute(
                "insert or ignore into vectors values (?, ?)", [text, array("f", vector).tobytes()]
            )
        return vector


class Rescaled:
    """Another embedder's cosines, squeezed so that 0 becomes `floor`. It uses the last dimension."""

    def __init__(self, embedder, floor):
        self.embedder, self.floor = embedder, floor
        self.model = f"{embedder.model} above {floor}"

    async def embed_questions(self, texts):
        return list(map(self._squeeze, await self.embedder.embed_questions(texts)))

    async def embed_passages(self, titles_and_texts):
        return list(map(self._squeeze, await self.embedder.embed_passages(titles_and_texts)))

    def _squeeze(self, vector):
        return [value * math.sqrt(1 - self.floor) for value in vector[:-1]] + [math.sqrt(self.floor)]
