"""Search at 500 and at 50,000 passages: its time, and its top five beside those of an exact scan.

python -m tests.benchmarks.search.scale EVAL_FOLDER [PASSAGES]

Embedding 50,000 texts takes long, so the English sets' passages are multiplied. A made-up passage has
words from two real ones, and their vectors' sum with some noise. Real questions are asked of them.
"""

import asyncio
import random
import sys
from pathlib import Path

import numpy as np

from infra.evaluation import asking, sets
from infra.evaluation.figures import figures, mean
from shared.core.settings import Settings
from shared.knowledge.article import Article
from shared.knowledge.splitter import split
from tests.benchmarks.search.models import Remembering
from tests.benchmarks.search.variants import ENGLISH

INDEX = "select indexdef from pg_indexes where indexname = 'vectors_nearest'"


class Blending(Remembering):
    def __init__(self):
        super().__init__()
        self.parents, self.noise = {}, np.random.default_rng(0)

    async def embed_passages(self, titles_and_texts):
        vectors = []
        for title, text in titles_and_texts:
            real = await super().embed_passages(self.parents.get(text, [(title, text)]))
            vector = np.sum(real, axis=0)
            if text in self.parents:
                vector[:384] += self.noise.normal(0, 0.04, 384)
            vectors.append((vector / np.linalg.norm(vector)).tolist())
        return vectors


def made_up(articles, count, embedder):
    """Articles of a title and nine passages."""
    dice = random.Random(0)
    real = [[piece.to_embed(one.title) for piece in split(one.content)] for one in articles]
    everything = [passage for passages in real for passage in passages]

    def blend(own, words):
        parents = [dice.choice(own), dice.choice(everything)]
        halves = [" ".join(filter(str.isalnum, text.split()[:words]))[: 6 * words] for _, text in parents]
        text = " ".join(f"{halves[0]} {halves[1]} item {dice.randrange(10**6)}".split())
        embedder.parents[text] = parents
        return text

    for number in range(count // 10):
        own = dice.choice(real)
        content = "\n\n".join(f"## Part {part}\n\n{blend(own, 45)}" for part in range(9))
        for piece in split(content):
            embedder.parents[piece.to_embed("")[1]] = embedder.parents[piece.text.strip().rpartition("\n")[2]]
        yield Article(id=f"made-up-{number}", language="en", title=blend(own, 3), content=content)


async def side_by_side(desks, label, questions):
    """The desks take turns, so that the machine's other work weighs on both alike."""
    outcomes = [[] for _ in desks]
    for start in range(0, len(questions), 10):
        for services, found in zip(desks, outcomes, strict=True):
            found += await asking.ask(services, questions[start : start + 10])
    for services, (first, *rest) in zip(desks, outcomes, strict=True):
        rates, count = figures(rest), await services.db.value("select count(*) from helpdesk.passages")
        print(f"{label}, {count} passages: first search {first.milliseconds:.0f} ms,", end=" ")
        print(*(f"{name} {rates[name]:.2f}" for name in ("p50_ms", "p95_ms", "first")), sep=", ", flush=True)
    return outcomes[-1]


async def main(folder, passages):
    asked, *rest = (sets.read_folder(folder / name) for name in ENGLISH)
    others, embedder = [article for one in rest for article in one.articles], Blending()
    async with (
        asking.scratch_desk(Settings(helpdesk_reranker="none")) as small,
        asking.scratch_desk(Settings(helpdesk_reranker="none")) as large,
    ):
        small.embedder = large.embedder = embedder
        await asking.load(small, asked.articles + list(made_up(others, 40, embedder)))
        index = await large.db.value(INDEX)
        await large.db.run("drop index helpdesk.vectors_nearest")
        await asking.load(large, asked.articles + list(made_up(others, passages - 460, embedder)))
        exact = await side_by_side([large], "Exact scan", asked.questions)
        await large.db.run(f"SET maintenance_work_mem = '512MB'; {index}")
        await large.db.run("vacuum analyze")
        await large.db.run("update helpdesk.knowledge set version = version + 1")  # Start cold again.
        indexed = await side_by_side([small, large], "With vectors", asked.questions)
        shared = mean(len(set(a.found) & set(b.found)) / 5 for a, b in zip(exact, indexed, strict=True))
        print(f"Top five shared with the exact scan: {shared:.3f}")
        small.embedder = large.embedder = None
        await side_by_side([small, large], "No vectors", asked.questions)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 50_000))
