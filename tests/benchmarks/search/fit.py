"""Fits the search's weights, and reports each set as judged by weights that never saw it.

python -m tests.benchmarks.search.fit EVAL_FOLDER [--write] [--keep FILE]
"""

import argparse
import asyncio
import json
import multiprocessing
import pickle
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from infra.evaluation.figures import auroc, mean
from shared.search import judging
from tests.benchmarks.search import regression
from tests.benchmarks.search.examples import collect
from tests.benchmarks.search.small_desks import NAMES as DESKS
from tests.benchmarks.search.variants import ENGLISH, MIZO

WORDS = [
    *(f"{name} by length" for name in ("passage", "article", "window", "neighbours", "pairs", "letters")),
    *("title pairs by length", "title letters", "title words", "title asked for", "beside best", "shortness"),
    *("subject", "subject if short", "subject if referred to", "subject if agreed", "sole subject if agreed"),
]
WORDS += ["passage", "letters", "title"]
MEANING = ["meaning by length", "best meaning", "very close meaning", "very close title", "opening meaning"]
RANK = {
    "meaning": WORDS + MEANING,
    "glossed meaning": [*WORDS, "meaning by length"],
    "english words": WORDS,
    "words": WORDS,
}
SURE = [
    "bias",
    "lead",
    "passage",
    "article",
    "window by length",
    "brevity",
    "gapless",
    "unknown",
    "shortness",
]
SURE += ["translated passage", "follows", "continues", "referred to", "subject lost"]
TOPICAL = ["bias", "translated passage", "unknown", "article", "brevity", "lead", "shortness"]
ALSO = {
    "meaning": ["closest", "usual meaning", "discussed and close"],
    "glossed meaning": ["closest", "title"],
    "english words": [],
    "words": ["title"],
}
IN_ENGLISH = ("meaning", "english words")
# The share of covered questions that the threshold gives up.
REFUSED = dict.fromkeys(RANK, 0.11) | {"meaning": 0.085, "english words": 0.095}
STRAYED = 0.05  # The share of questions on the subject that are taken for off-topic.
# How much each kind of question counts. Cutting a question to two words leaves its label in doubt.
RANKING_SAY = {"two words": 0, "spliced": 0.7, "two words spliced": 0.1}
GATE_SAY = {"plain": 1, "off-topic": 0.5, "two words": 0.1, "two words spliced": 0.1}


def lessons(examples, case):
    """What a case is fitted on. The Mizo sets have no dialogues or real titles, so English ones help out."""
    english = [one for one in examples if one.set in ENGLISH and one.embedded == (case == "meaning")]
    desks = [one for one in examples if one.set in DESKS and one.shortlist.case == case]
    if case in IN_ENGLISH:
        return english + desks
    return (
        english + desks + [one for one in examples if one.set in MIZO and one.embedded == (case != "words")]
    )


def fit_rank(examples, case):
    usable = [one for one in examples if any(one.right) and not one.kind.startswith("desk")]
    sizes = Counter((one.set, one.kind) for one in usable)
    says = (0.3 if one.set in DESKS else RANKING_SAY.get(one.kind, 1) for one in usable)
    groups = [
        (one.shortlist.rows, one.right, say / sizes[one.set, one.kind] ** 0.25)
        for one, say in zip(usable, says, strict=True)
    ]
    return regression.choice(groups, RANK[case], penalty=0.04)


def summary(example, rank):
    scores = [judging.weigh(row, rank) for row in example.shortlist.rows]
    return judging.summarise(example.shortlist, scores, rank)


def gate_say(example, case):
    """People's questions lead in English. In Mizo, only the made-up desks have questions at all."""
    if example.set in DESKS:
        return (0.2 if case in IN_ENGLISH else 1) * (0.5 if example.kind.endswith("off-topic") else 1)
    return GATE_SAY.get(example.kind, 0.3) * (0.2 if case not in IN_ENGLISH and example.set in ENGLISH else 1)


def fit_gate(examples, summaries, case, names, truth, given_up):
    """Weights that tell where `truth` holds, with the threshold at a half."""
    sizes = Counter((one.set, one.kind, truth(one)) for one in examples)
    shares = [gate_say(one, case) / max(sizes[one.set, one.kind, truth(one)], 15) for one in examples]
    names = names + ALSO[case]
    weights = regression.logistic(summaries, list(map(truth, examples)), shares, names, penalty=2e-4)
    usual = [
        n
        for n, one in enumerate(examples)
        if truth(one) and (one.kind == "plain" or (one.set in DESKS and case not in IN_ENGLISH))
    ]
    scores = [judging.weigh(summaries[n], weights) for n in usual]
    weights["bias"] -= np.quantile(
        scores, given_up, weights=[shares[n] for n in usual], method="inverted_cdf"
    )
    return weights


def fit(examples):
    fitted = {}
    for case in RANK:
        taught = lessons(examples, case)
        rank = fit_rank(taught, case)
        # Neighbouring sentences and fragments are no guide to a threshold: the passage does not answer them.
        taught = [one for one in taught if one.set != "mizo-passages" and one.kind != "short"]
        summaries = [summary(one, rank) for one in taught]
        fitted[case] = {
            "rank": rank,
            "answerable": fit_gate(taught, summaries, case, SURE, lambda one: one.covered, REFUSED[case]),
            "on topic": fit_gate(taught, summaries, case, TOPICAL, lambda one: not one.off_topic, STRAYED),
        }
    return fitted | {"quote": {"rank": fit_quote(examples)}}


def fit_quote(examples):
    usable = [one for one in examples if {holds for _, holds in one.excerpts} == {True, False}]
    groups = [(*zip(*one.excerpts, strict=True), 1) for one in usable]
    names = sorted(usable[0].excerpts[0][0])
    return regression.choice(groups, names, penalty=0.03, signed=["said already"])


_examples = []  # A forked process inherits them, which is far quicker than sending them to it.


def _fit_without(names):
    return fit([one for one in _examples if one.set not in names])


def fitted_without(examples, folds):
    _examples[:] = examples
    with multiprocessing.get_context("fork").Pool() as pool:
        return pool.map(_fit_without, folds, chunksize=1)


def held_out(examples, folds):
    """Figures for each (embedded, kind), by set."""
    table = defaultdict(dict)
    for names, weights in zip(folds, fitted_without(examples, folds), strict=True):
        judged = defaultdict(list)
        for one in examples:
            # The last two English sets have only five opening questions each.
            if one.set in names and not (one.kind.startswith(("spliced", "two")) and one.set in ENGLISH[3:]):
                verdict = judging.judge(one.shortlist, weights[one.shortlist.case])
                judged[one.embedded, one.kind, one.set].append((one, verdict))
        for (embedded, kind, name), pairs in judged.items():
            plain = judged[embedded, kind.removesuffix(", off-topic") if name in DESKS else "plain", name]
            table[embedded, kind][name] = rates(pairs, plain, weights["quote"]["rank"])
    return table


def rates(pairs, plain, quoting):
    covered = [(one, verdict) for one, verdict in pairs if one.covered]
    others = [verdict for one, verdict in pairs if not one.covered]
    orders = [np.array(one.right)[np.argsort(verdict.scores)[::-1]] for one, verdict in covered]
    tenth = np.quantile([verdict.confidence for one, verdict in plain if one.covered], 0.1)
    quoted = [
        max(one.excerpts, key=lambda e: judging.weigh(e[0], quoting)) for one, _ in pairs if one.excerpts
    ]
    return {
        "first": mean(order[0] for order in orders),
        "top five": mean(order[:5].any() for order in orders),
        "auroc": auroc(
            [verdict.confidence for _, verdict in covered], [verdict.confidence for verdict in others]
        ),
        "covered refused": mean(verdict.confidence < 0.5 for _, verdict in covered),
        "others refused": mean(verdict.confidence < 0.5 for verdict in others),
        "others refused at 10%": mean(verdict.confidence < tenth for verdict in others),
        "on topic": mean(verdict.on_topic for _, verdict in pairs),
        "quote, given the article": mean(holds for _, holds in quoted),
    }


def report(table):
    for (embedded, kind), by_set in sorted(table.items(), reverse=True):
        for family in (ENGLISH, MIZO, DESKS):
            if found := [by_set[name] for name in family if name in by_set]:
                print(
                    f"\n{kind}, {'with' if embedded else 'no'} vectors:", *(n for n in family if n in by_set)
                )
                for figure in found[0] if found else ():
                    if values := [one[figure] for one in found if one[figure] is not None]:
                        print(f"  {figure:25} {mean(values):.3f}  ", *(f"{value:.2f}" for value in values))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--keep", type=Path, help="a file in which to keep the signals between runs")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        examples = pickle.loads(arguments.keep.read_bytes())
    else:
        examples = asyncio.run(collect(arguments.folder))
        if arguments.keep:
            arguments.keep.write_bytes(pickle.dumps(examples))
    if arguments.write:
        rounded = json.loads(json.dumps(fit(examples)), parse_float=lambda text: round(float(text), 2))
        judging.WEIGHTS.write_text(json.dumps(rounded, indent=2) + "\n", encoding="utf-8")
    report(held_out(examples, [[name] for name in ENGLISH + MIZO + DESKS]))
    print("\nThe Mizo sets share their sentences. With all three left out at once:")
    report({key: sets for key, sets in held_out(examples, [MIZO]).items() if key[1] == "plain"})


if __name__ == "__main__":
    main()
