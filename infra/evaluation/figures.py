"""Turns outcomes into rates. A rate of nothing is None."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from statistics import fmean

from infra.evaluation.asking import Outcome

Figures = dict[str, float | None]


def figures(outcomes: Sequence[Outcome], off_topic: Sequence[Outcome] = ()) -> Figures:
    covered = [one for one in outcomes if one.question.articles]
    uncovered = [one for one in outcomes if not one.question.articles]
    spanned = [(one, span) for one in covered if (span := _flat(one.question.answer or ""))]
    times = sorted(one.milliseconds for one in outcomes)
    return {
        "questions": len(outcomes),
        "first": mean(one.right for one in covered),
        "top_five": mean(one.within(5) for one in covered),
        "auroc": auroc([one.confidence for one in covered], [one.confidence for one in uncovered]),
        "wrong_answers": mean(one.answerable and not one.right for one in outcomes),
        "wrong_refusals": mean(not one.answerable for one in covered),
        "uncovered_refused": mean(not one.answerable for one in uncovered),
        "off_topic_refused": mean(not one.answerable for one in off_topic),
        "quote_holds_answer": mean(span in _flat(one.quote) for one, span in spanned),
        "opening_holds_answer": mean(
            span in _flat(one.passage)[: len(_flat(one.quote))] for one, span in spanned
        ),
        "p50_ms": times[len(times) // 2] if times else None,
        "p95_ms": times[int(len(times) * 0.95)] if times else None,
    }


def average(sets: Sequence[Figures]) -> Figures:
    """Each set counts once, whatever its size."""
    means = {name: mean(value for one in sets if (value := one[name]) is not None) for name in sets[0]}
    return means | {"questions": sum(one["questions"] or 0 for one in sets)}


def is_miss(outcome: Outcome) -> bool:
    return not (outcome.right and outcome.answerable) if outcome.question.articles else outcome.answerable


def auroc(higher: Sequence[float], lower: Sequence[float]) -> float | None:
    """The chance that one of the first is above one of the second. A tie counts a half."""
    ordered = sorted(lower)
    below = (bisect_left(ordered, value) + bisect_right(ordered, value) for value in higher)
    return mean(count / 2 / len(ordered) for count in below) if ordered else None


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _flat(text: str) -> str:
    return " ".join(text.split())
