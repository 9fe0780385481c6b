"""Models for measuring: two that remember their results, and an embedder with another range of cosines."""

import hashlib
import math
import sqlite3
from array import array

from platformdirs import user_cache_path

from shared.ai.embedder import DIMENSIONS
from shared.ai.local_reranker import LocalReranker
from shared.ai.minilm import MiniLM
from shared.ai.reranker import Relevance


def _open(table):
    db = sqlite3.connect(user_cache_path("helpdesk", ensure_exists=True) / "benchmark-vectors.db", timeout=60)
    db.executescript(
        f"pragma journal_mode = wal; pragma synchronous = off; create table if not exists {table}"
    )
    return db


class Remembering:
    """MiniLM, with its vectors kept on disk between runs."""

    model = MiniLM.model

    def __init__(self):
        self.db = _open("vectors (text text primary key, vector blob)")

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


class RememberingReranker:
    def __init__(self):
        self.db, self.model = (
            _open("relevance (pair blob primary key, log_odds real, cosine real)"),
            LocalReranker(),
        )

    async def score(self, pairs):
        keys = [hashlib.blake2b(repr(pair).encode(), digest_size=12).digest() for pair in pairs]
        rows = self.db.execute(f"select * from relevance where pair in ({','.join('?' * len(keys))})", keys)
        known = {key: Relevance(*scores) for key, *scores in rows}
        if new := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}:
            scores = list(zip(new, await self.model.score(list(new.values())), strict=True))
            with self.db:
                self.db.executemany(
                    "insert or ignore into relevance values (?, ?, ?)", [(key, *one) for key, one in scores]
                )
            known |= scores
        return [known[key] for key in keys]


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
