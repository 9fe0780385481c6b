"""The figures and misses of an evaluation, as tables or JSON."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from infra.evaluation import written
from infra.evaluation.asking import Observation
from infra.evaluation.figures import Figures, average, by_kind, shown
from shared.core.settings import Settings

_LABELS = {
    "questions": "Questions",
    "right": "Right",
    "reached": "Reached",
    "wrong_answers": "Wrong",
    "characters": "Characters an answer",
    "wrong_refusals": "Covered, refused",
    "uncovered_refused": "Uncovered, refused",
    "off_topic_refused": "Off-topic, refused",
    "off_topic_answered": "Off-topic, answered",
    "in_prompt": "In the model's prompt",
    "prompt_tokens": "Tokens of passages",
    "first": "Right article first",
    "top_five": "In the top five",
    "auroc": "Covered or not (AUROC)",
    "p50_ms": "Search, median ms",
    "p95_ms": "Search, p95 ms",
}
_WRITTEN_LABELS = {
    "written": "Written by the model",
    "written_right": "Written and right",
    "urgent": "Taken as urgent",
    "calls": "Calls to the model",
    "failed_calls": "Calls that failed",
    "invented": "Figures invented",
    "invented_shown": "Invented and shown",
    "seconds": "Turn, median seconds",
    "dollars": "Cost, US dollars",
}
_COUNTS = ("questions", "characters", "prompt_tokens", "calls", "failed_calls", "invented", "invented_shown")


@dataclass(frozen=True)
class Measured:
    name: str
    figures: Figures
    outcomes: list[Observation]
    misses: list[Observation]


def print_written(
    settings: Settings, results: dict[str, list[written.Shown]], *, as_json: bool, with_misses: bool
) -> None:
    everything = [one for some in results.values() for one in some]
    columns = {name: written.figures(settings, some) for name, some in results.items()}
    overall, misses = written.figures(settings, everything), [one for one in everything if one.is_miss]
    if as_json:
        listed = [{"name": name, **rates} for name, rates in columns.items()]
        missed = [
            {"question": one.question.question, "answer": one.reply.content, "invented": one.invented_shown}
            for one in misses
        ]
        print(json.dumps({"sets": listed, "all": overall, "misses": missed}, indent=2))
        return
    table = [*columns.items(), *[("all", overall)] * (len(columns) > 1)]
    rows = {
        (_LABELS | _WRITTEN_LABELS)[key]: [_cell(key, rates[key]) for _, rates in table] for key in overall
    }
    _print_table([name for name, _ in table], rows)
    for miss in misses if with_misses else ():
        print(f"- {' '.join(miss.question.question.split())}")
        print(f"    {textwrap.shorten(miss.reply.content, 300, placeholder='…')}")
        if miss.invented_shown:
            print(f"    not in its sources: {', '.join(miss.invented_shown)}")


def print_json(results: Sequence[Measured]) -> None:
    listed = [
        {
            "name": one.name,
            **one.figures,
            "kinds": by_kind(one.outcomes),
            "misses": [
                {
                    "question": miss.question.question,
                    "expected": miss.question.articles,
                    "found": miss.found,
                    "answerable": bool(miss.answer),
                    "answer": miss.answer,
                    "confidence": miss.confidence,
                }
                for miss in one.misses
            ],
        }
        for one in results
    ]
    print(json.dumps({"sets": listed, "mean": average([one.figures for one in results])}, indent=2))


def print_tables(results: Sequence[Measured]) -> None:
    columns = [(one.name, one.figures) for one in results]
    if len(columns) > 1:
        columns.append(("mean", average([rates for _, rates in columns])))
    keys = [key for key in _LABELS if any(rates[key] is not None for _, rates in columns)]
    rows = {_LABELS[key]: [_cell(key, rates[key]) for _, rates in columns] for key in keys}
    _print_table([name for name, _ in columns], rows)
    if kinds := by_kind([outcome for one in results for outcome in one.outcomes]):
        print()
        rows = {kind: [_cell(*pair) for pair in rates.items()] for kind, rates in kinds.items()}
        _print_table([_LABELS[key] for key in shown([])], rows)


def _print_table(heads: list[str], rows: dict[str, list[str]]) -> None:
    for label, cells in {"": heads, **rows}.items():
        aligned = (cell.rjust(max(len(head), 6)) for cell, head in zip(cells, heads, strict=True))
        print(label.ljust(24), *aligned, sep="  ")


def _cell(key: str, value: float | None) -> str:
    digits = 0 if key in _COUNTS else 1 if key.endswith(("ms", "seconds")) else 3
    return "–" if value is None else f"{value:.{digits}f}"


def print_misses(results: Sequence[Measured]) -> None:
    for one in results:
        print(f"\n{one.name}: {len(one.misses)} missed")
        for miss in one.misses:
            verb = "answered from" if miss.answer else "choices from" if miss.choices else "refused, nearest"
            expected = " or ".join(miss.question.articles) or "a refusal"
            print(f"- {' '.join(miss.question.question.split())}")
            print(f"    {verb} {next(iter(miss.found), 'nothing')}; expected {expected}")
            if miss.answer:
                print(f"    {textwrap.shorten(miss.answer, 160, placeholder='…')}")
