"""Turns outcomes into rates. A rate of nothing is None."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from statistics import fmean

from infra.evaluation.asking import Observation

Figures = dict[str, float | None]


def figures(outcomes: Sequence[Observation], off_topic: Sequence[Observation] = ()) -> Figures:
    covered = [one for one in outcomes if one.question.articles]
    uncovered = [one for one in outcomes if not one.question.articles]
    times = sorted(one.milliseconds for one in outcomes)
    return {
        **shown(outcomes),
        "characters": mean(len(one.answer) for one in outcomes if one.answer),
        "wrong_refusals": mean(not (one.answer or one.choices) for one in covered),
        "uncovered_refused": mean(not (one.answer or one.choices) for one in uncovered),
        "off_topic_refused": mean(not (one.answer or one.choices) for one in off_topic),
        "off_topic_answered": mean(one.wrong for one in off_topic),
        "in_prompt": mean(one.in_prompt for one in covered),
        "prompt_tokens": mean(one.prompt_tokens for one in outcomes),
        "first": mean(one.within(1) for one in covered),
        "top_five": mean(one.within(5) for one in covered),
        "auroc": auroc([one.confidence for one in covered], [one.confidence for one in uncovered]),
        "p50_ms": times[len(times) // 2] if times else None,
        "p95_ms": times[int(len(times) * 0.95)] if times else None,
    }


def shown(outcomes: Sequence[Observation]) -> Figures:
    covered = [one for one in outcomes if one.question.articles]
    return {
        "questions": len(outcomes),
        "right": mean(one.right for one in covered),
        "reached": mean(one.reached for one in covered),
        "wrong_answers": mean(one.wrong for one in outcomes),
    }


def by_kind(outcomes: Sequence[Observation]) -> dict[str, Figures]:
    kinds = dict.fromkeys(kind for one in outcomes if (kind := one.question.kind))
    return {kind: shown([one for one in outcomes if one.question.kind == kind]) for kind in kinds}


def average(sets: Sequence[Figures]) -> Figures:
    """Each set counts once, whatever its size."""
    means = {name: mean(value for one in sets if (value := one[name]) is not None) for name in sets[0]}
    return means | {"questions": sum(one["questions"] or 0 for one in sets)}


def is_miss(outcome: Observation) -> bool:
    return not outcome.reached if outcome.question.articles else outcome.wrong


def auroc(higher: Sequence[float], lower: Sequence[float]) -> float | None:
    """The chance that one of the first is above one of the second. A tie counts a half."""
    ordered = sorted(lower)
    below = (bisect_left(ordered, value) + bisect_right(ordered, value) for value in higher)
    return mean(count / 2 / len(ordered) for count in below) if ordered else None


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
