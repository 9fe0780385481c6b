"""An embedder that needs no model: texts that share words are near one another."""

import math
import re
import zlib

from shared.ai.embedder import DIMENSIONS
from shared.ai.failures import Rejected


class BagOfWords:
    def __init__(self, model="bag-of-words", refuses=None):
        self.model, self.refuses = model, refuses
        self.passages = []  # Every text that it was given.

    async def embed_questions(self, texts):
        return list(map(self._vector, texts))

    async def embed_passages(self, titles_and_texts):
        texts = [f"{title} {text}".strip() for title, text in titles_and_texts]
        if self.refuses and any(self.refuses in text for text in texts):
            raise Rejected("refused")
        self.passages += texts
        return list(map(self._vector, texts))

    def _vector(self, text):
        values = [0.0] * DIMENSIONS
        for word in ["", *re.findall(r"\w{4,}", text.lower())]:
            values[zlib.crc32(f"{self.model} {word}".encode()) % (DIMENSIONS - 1)] += 1
        length = math.hypot(*values)
        return [value / length for value in values]
