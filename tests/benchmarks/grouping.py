"""How well questions are grouped, by words alone and with the local embedding model.

    python -m tests.benchmarks.grouping FOLDER...

Each folder holds a `questions.jsonl` as `helpdesk eval` reads it. Two opening questions should share a
group when they have the same article. Precision and recall are over pairs of questions.
"""

import asyncio
import json
import random
import sys
from itertools import combinations
from operator import mul
from pathlib import Path

from shared.ai.minilm import MiniLM
from shared.core import desk as desks
from shared.features.learning.grouping import Gaps, Phrasing, in_english, terms_of
from shared.knowledge.calibration import (
    measure_questions,
)


def score(desk, questions, texts, vectors, scale):
    gaps, placed = Gaps([]), []
    for number, text in enumerate(texts):
        cosines = {str(n): sum(map(mul, vectors[number], other)) for n, other in enumerate(vectors[:number])}
        meanings = scale.meanings(cosines, sum(cosines.values()), len(cosines))
        placed.append(gaps.place(Phrasing(str(number), terms_of(desk, text), bool(vectors)), meanings))
    pairs = list(combinations(range(len(texts)), 2))
    grouped = {(a, b) for a, b in pairs if placed[a] == placed[b]}
    alike = {(a, b) for a, b in pairs if questions[a]["articles"][0] == questions[b]["articles"][0]}
    right = len(grouped & alike)
    return f"{right / max(len(grouped), 1):.2f} / {right / max(len(alike), 1):.2f}"


async def rows(sets):
    desk, embedder = desks.load("bma"), MiniLM()
    scale = await measure_questions(embedder)
    print("| Set | Questions | Words alone | With MiniLM |\n|---|---|---|---|")
    for name, lines in sets.items():
        questions = [one for one in map(json.loads, lines) if one["articles"] and not one["history"]]
        random.Random(0).shuffle(questions)
        texts = [in_english(desk, one["question"], one["language"]) for one in questions]
        vectors = await embedder.embed_questions(texts)
        scores = [score(desk, questions, texts, used, scale) for used in ([], vectors)]
        print(f"| {name} | {len(questions)} | {' | '.join(scores)} |")


if __name__ == "__main__":
    folders = map(Path, sys.argv[1:])
    asyncio.run(rows({one.name: (one / "questions.jsonl").read_text().splitlines() for one in folders}))
