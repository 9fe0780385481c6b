"""Search with the shipped weights under other conditions than the plain sets.

    python -m tests.benchmarks.search.trials EVAL_FOLDER [rescaled] [sampled] [crossed]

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
from tests.benchmarks.search.variants import DESKS

SHOWN = ("right", "reached", "wrong_answers", "in_prompt", "first")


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


async def main(folder, names):
    async with asking.scratch_desk(Settings(helpdesk_reranker="none")) as services:
        services.embedder, rows = Remembering(), defaultdict(list)
        for trial in (plain, rescaled, sampled, crossed):
            if trial is plain or trial.__name__ in names or not names:
                for name in DESKS:
                    rows[trial].append(
                        figures(await trial(services, sets.read_folder(folder / "desks" / name)))
                    )
                means = average(rows[trial])
                print(f"{trial.__name__:10}", *(f"{key} {means[key]:.3f}" for key in SHOWN), flush=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2:]))
