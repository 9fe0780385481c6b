"""Fits the search's weights, and measures each set through the real search, with weights that never saw it.

    python -m tests.benchmarks.search.fit EVAL_FOLDER [--write] [--keep FILE]

The reranker reads the candidates that the shipped weights put first. After a change of features,
run this twice.
"""

import argparse
import asyncio
import json
import multiprocessing
import pickle
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from infra.evaluation import asking
from infra.evaluation.figures import average, by_kind, figures
from shared.core.settings import Settings
from shared.search import ranker
from tests.benchmarks.search import fitting, variants
from tests.benchmarks.search.examples import collect
from tests.benchmarks.search.models import Remembering, RememberingReranker
from tests.benchmarks.search.variants import DESKS, ENGLISH, MIZO, SAMPLES, TAUGHT

# Each set is judged by weights fitted on the other three rows.
FOLDS = [
    ["djangocon", "gov-dmv", "council", "concierge", "mizo-passages"],
    ["hobart", "gov-veterans", "school", "taught-mattress", "mizo-to-english"],
    ["hypha", "covid-faq", "cloud-docs", "shop", "taught-bank"],
    ["weecology", "govt-pages", "bma", "english-to-mizo"],
]
FAMILIES = {
    "desks": DESKS,
    "samples": SAMPLES,
    "English": ENGLISH,
    "Mizo": MIZO,
    **{one: [one] for one in TAUGHT},
}
KINDS = ("plain", "written", "in Mizo")
REPLIES = (
    "right",
    "reached",
    "wrong_answers",
    "characters",
    "in_prompt",
    "prompt_tokens",
    "off_topic_refused",
)
ARTICLES = ("first", "top_five", "auroc")

_examples = []  # A forked process inherits them, which is far quicker than sending them to it.


def _fit_without(names):
    return fitting.fit([one for one in _examples if one.set not in names])


async def held_out(folder, weights):
    """For each (setup, family, kind): every set's figures, and all their outcomes."""
    table, outcomes, embedder, reranker = (
        defaultdict(list),
        defaultdict(list),
        Remembering(),
        RememberingReranker(),
    )
    setups = {"reranker": (embedder, reranker), "vectors": (embedder, None), "words": (None, None)}
    async with asking.scratch_desk(Settings()) as services:
        for name, articles, kinds in variants.everything(folder):
            family = next((family for family, names in FAMILIES.items() if name in names), None)
            if not (family and any(map(kinds.get, KINDS))):
                continue
            services.embedder = embedder
            await asking.load(services, articles)
            own = next(fitted for fold, fitted in zip(FOLDS, weights, strict=True) if name in fold)
            with patch.object(ranker, "shipped", lambda own=own: own):
                for setup, (services.embedder, services.reranker) in setups.items():
                    strays = await asking.ask(services, kinds["off-topic"]) if name in DESKS + SAMPLES else []
                    for kind in filter(kinds.get, KINDS):
                        asked = await asking.ask(services, kinds[kind])
                        table[setup, family, kind].append(figures(asked, strays))
                        outcomes[setup, family, kind] += asked
    return table, outcomes


def report(table, outcomes):
    for (setup, family, kind), sets in sorted(table.items()):
        means = average(sets)
        shown = (REPLIES if family in ("desks", "samples") else ()) + ARTICLES
        print(
            f"{setup}, {family}, {kind}:",
            *(f"{key} {means[key]:.3f}" for key in shown if means[key] is not None),
        )
    for kind, rates in by_kind(outcomes["reranker", "desks", "plain"]).items():
        print(f"  {kind:12}", *(f"{key} {value:.2f}" for key, value in rates.items() if value is not None))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--keep", type=Path, help="a file in which to keep the features between runs")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        _examples[:] = pickle.loads(arguments.keep.read_bytes())
    else:
        _examples[:] = asyncio.run(collect(arguments.folder))
        if arguments.keep:
            arguments.keep.write_bytes(pickle.dumps(_examples))
    with multiprocessing.get_context("fork").Pool() as pool:
        *weights, whole = pool.map(_fit_without, [*FOLDS, []], chunksize=1)
    if arguments.write:
        ranker.WEIGHTS.write_text(json.dumps(whole, indent=1) + "\n", encoding="utf-8")
    report(*asyncio.run(held_out(arguments.folder, weights)))


if __name__ == "__main__":
    main()
