"""Search with the shipped weights under other conditions than the plain sets.

    python -m tests.benchmarks.search.trials EVAL_FOLDER [rescaled] [sampled] [crossed] [likely]

The weights have seen these sets, so read the rows against one another.
"""

import asyncio
import sys
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from infra.evaluation import asking, sets
from infra.evaluation.figures import average, figures
from shared.core.settings import Settings
from tests.benchmarks.search.models import Remembering, Rescaled
from tests.benchmarks.search.variants import DESKS, WRITTEN, written

SHOWN = ("right", "reached", "wrong_answers", "in_prompt", "first")
GIVE_QUESTIONS = """update helpdesk.passages set questions = %s
                    where kind = 'text' and article_id = %s and position = %s::int"""


async def plain(services, one):
    await asking.load(services, one.articles)
    return await asking.ask(services, one.questions)


async def rescaled(services, one):
    """The same vectors, with unrelated texts at a cosine of 0.7 where MiniLM has them at 0."""
    with patch.object(services, "embedder", Rescaled(services.embedder, 0.7)):
        return await plain(services, one)


async def sampled(services, one):
    """The way that a large knowledge base is searched, forced by keeping only 100 passages."""
    with patch("shared.search.snapshot.KEPT_PASSAGES", 100):
        return await plain(services, one)


async def crossed(services, one):
    """English asked in a Mizo conversation."""
    await asking.load(services, one.articles)
    return await asking.ask(services, [q.model_copy(update={"language": "lus"}) for q in one.questions])


async def likely(services, folder):
    """Two desks without and with the likely questions that `backfill` would have a model write."""
    before, after = [], []
    for name in ("djangocon", "hobart"):
        one = sets.read_folder(folder / "desks" / name)
        questions = one.questions + written(name)
        await asking.load(services, one.articles)
        before += await asking.ask(services, questions)
        for line in (WRITTEN / f"{name}-likely.txt").read_text(encoding="utf-8").splitlines():
            key, *asked = line.split(" | ")
            await services.db.run(GIVE_QUESTIONS, ["\n".join(asked), *key.strip().split("#")])
        await services.db.run("update helpdesk.vectors set model = '', embedding = null")
        await asking.embed_all(services)
        after += await asking.ask(services, questions)
    report("without", figures(before))
    report("with them", figures(after))


def report(label, rates):
    print(f"{label:10}", *(f"{key} {rates[key]:.3f}" for key in SHOWN), flush=True)


async def main(folder, names):
    async with asking.scratch_desk(Settings(helpdesk_reranker="none")) as services:
        services.embedder, rows = Remembering(), defaultdict(list)
        for trial in (plain, rescaled, sampled, crossed):
            if trial is plain or trial.__name__ in names or not names:
                for name in DESKS:
                    rows[trial].append(
                        figures(await trial(services, sets.read_folder(folder / "desks" / name)))
                    )
                report(trial.__name__, average(rows[trial]))
        if "likely" in names or not names:
            await likely(services, folder)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2:]))
