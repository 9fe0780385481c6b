"""Search with the shipped weights under other conditions than the plain sets.

python -m tests.benchmarks.search.trials EVAL_FOLDER [rescaled] [linking] [sampled] [languages] [crossed]
"""

import asyncio
import sys
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from infra.evaluation import asking, sets
from infra.evaluation.figures import average, figures
from shared.knowledge import store
from shared.settings import Settings
from tests.benchmarks.search.models import Remembering, Rescaled
from tests.benchmarks.search.variants import ENGLISH, MIZO

SHOWN = (
    "first",
    "top_five",
    "auroc",
    "wrong_answers",
    "wrong_refusals",
    "quote_holds_answer",
    "opening_holds_answer",
)


async def rescaled(services, folder):
    """The same vectors, with unrelated texts at a cosine of 0.7 where MiniLM has them at 0."""
    for name in ENGLISH + MIZO:
        one = sets.read_folder(folder / name)
        for label, embedder in (("as it is", Remembering()), ("rescaled", Rescaled(Remembering(), 0.7))):
            services.embedder = embedder
            await asking.load(services, one.articles)
            yield f"{family(name)}, {label}", await asking.ask(services, one.questions)


async def linking(services, folder):
    """Link the opening questions that went wrong in one half of a set, and ask the other half."""
    for name in ENGLISH[:3] + MIZO:
        one = sets.read_folder(folder / name)
        # Alternate questions would put turns of one dialogue on both sides.
        halves = one.questions[: len(one.questions) // 2], one.questions[len(one.questions) // 2 :]
        if name not in ENGLISH[:2]:
            halves = one.questions[::2], one.questions[1::2]
        for taught, tested in (halves, halves[::-1]):
            await asking.load(services, one.articles)
            yield f"{family(name)}, other half before", await asking.ask(services, tested)
            openings = [question for question in taught if question.articles and not question.history]
            missed = [
                o.question for o in await asking.ask(services, openings) if not (o.right and o.answerable)
            ]
            for question in missed:
                await store.link(services, question.articles[0], [question.question])
            yield f"{family(name)}, other half after", await asking.ask(services, tested)
            yield f"{family(name)}, the linked questions", await asking.ask(services, missed)


async def sampled(services, folder):
    """The way that a large knowledge base is searched, forced on the sets by keeping only 100 passages."""
    with patch("shared.search.library.KEPT_PASSAGES", 100):
        for name in ENGLISH + MIZO:
            one = sets.read_folder(folder / name)
            await asking.load(services, one.articles)
            yield family(name), await asking.ask(services, one.questions)


async def languages(services, folder):
    """The sample desk's questions, asked of its articles in one language only."""
    one = sets.read_desk(services.desk)
    for written in ("en", "lus"):
        await asking.load(services, [article for article in one.articles if article.language == written])
        for asked in ("en", "lus"):
            questions = [question for question in one.questions if question.language == asked]
            yield f"{asked} questions, {written} articles", await asking.ask(services, questions)


async def crossed(services, folder):
    """English asked in a Mizo conversation, and Mizo in an English one."""
    other = {"en": "lus", "lus": "en"}
    for name in ENGLISH + MIZO:
        one = sets.read_folder(folder / name)
        await asking.load(services, one.articles)
        questions = [q.model_copy(update={"language": other[q.language]}) for q in one.questions]
        yield family(name), await asking.ask(services, questions)


def family(name):
    return "English" if name in ENGLISH else "Mizo"


async def main(folder, names):
    async with asking.scratch_desk(Settings()) as services:
        for trial in (rescaled, linking, sampled, languages, crossed):
            if trial.__name__ in names or not names:
                services.embedder, rows = Remembering(), defaultdict(list)
                async for label, outcomes in trial(services, folder):
                    rows[label].append(figures(outcomes))
                print(f"\n{trial.__name__}:", *SHOWN)
                for label, found in rows.items():
                    means = average(found)
                    cells = ("    –" if means[key] is None else f"{means[key]:.3f}" for key in SHOWN)
                    print(f"  {label:32}", *cells, f"({means['questions']} questions)", flush=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2:]))
