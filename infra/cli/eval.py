"""`helpdesk eval`: how often search finds the right article, and knows when there is none."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from infra.cli import target
from infra.evaluation import asking, sets
from infra.evaluation.asking import Outcome
from infra.evaluation.figures import Figures, average, figures, is_miss
from infra.evaluation.sets import Question, QuestionSet
from shared import desk as desks
from shared.errors import Invalid
from shared.knowledge import glossary
from shared.services import Services
from shared.settings import Settings

_LABELS = {
    "questions": "Questions",
    "first": "Right article first",
    "top_five": "In the top five",
    "auroc": "Covered or not (AUROC)",
    "wrong_answers": "Wrong answers",
    "wrong_refusals": "Wrong refusals",
    "uncovered_refused": "Uncovered, refused",
    "off_topic_refused": "Off-topic, refused",
    "quote_holds_answer": "Quote holds the answer",
    "opening_holds_answer": "Passage's opening does",
    "p50_ms": "Search, median ms",
    "p95_ms": "Search, p95 ms",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a folder with articles.jsonl and questions.jsonl, or a CSV of question and article to ask your "
        "own desk (default: the model-labelled questions of the sample desk)",
    )
    parser.add_argument(
        "--embeddings", choices=["gemini", "local", "none"], help="default: as `serve` chooses"
    )
    parser.add_argument("--splice", action="store_true", help="ask opening questions after another subject")
    parser.add_argument("--misses", action="store_true", help="list the questions that went wrong")
    parser.add_argument("--json", action="store_true", help="print figures and misses as JSON")
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> None:
    settings = _settings(arguments.embeddings)
    desk = desks.load(settings.helpdesk_desk)
    glossary.read(desk)  # Search would only log its faults.
    given = [sets.read_folder(path) if path.is_dir() else sets.read_sheet(path) for path in arguments.paths]
    given = given or [sets.read_desk(desk)]
    # Questions that no article should answer are asked of every set that brings articles.
    alone = [one for one in given if one.articles or any(question.articles for question in one.questions)]
    off_topic = [question for one in given if alone and one not in alone for question in one.questions]
    results: list[tuple[str, Figures, list[Outcome]]] = []
    async with AsyncExitStack() as stack:
        scratch: Services | None = None
        own: Services | None = None
        for one in alone or given:
            print(f"Asking {one.name}…", file=sys.stderr)
            if one.articles:
                services = scratch = scratch or await stack.enter_async_context(asking.scratch_desk(settings))
                await asking.load(services, one.articles)
            else:
                services = own = own or await _own_desk(arguments, stack)
            await _check_labels(services, one)
            results.append(await _measure(services, one, off_topic, splice=arguments.splice))
    (_print_json if arguments.json else _print_table)(results)
    if arguments.misses and not arguments.json:
        _print_misses(results)


async def _measure(
    services: Services, one: QuestionSet, off_topic: list[Question], *, splice: bool
) -> tuple[str, Figures, list[Outcome]]:
    questions = one.questions
    if splice:
        if not one.articles:
            raise Invalid("--splice needs folders that bring their own articles.")
        questions, off_topic = (sets.after_other_subjects(some, one) for some in (questions, off_topic))
    outcomes, strays = await asking.ask(services, questions), await asking.ask(services, off_topic)
    return one.name, figures(outcomes, strays), list(filter(is_miss, outcomes + strays))


def _settings(embeddings: str | None) -> Settings:
    default = "gemini" if os.environ.get("GEMINI_API_KEY") else "local"
    chosen = embeddings or os.environ.get("HELPDESK_EMBEDDINGS") or default
    settings = Settings.read({**os.environ, "HELPDESK_EMBEDDINGS": chosen})
    if chosen == "gemini" and not settings.gemini_api_key:
        raise Invalid("Gemini's embeddings need GEMINI_API_KEY. Or use --embeddings local.")
    return settings


async def _own_desk(arguments: argparse.Namespace, stack: AsyncExitStack) -> Services:
    services = await stack.enter_async_context(target.services(arguments))
    if arguments.embeddings:
        services.settings = services.settings.model_copy(update={"helpdesk_embeddings": arguments.embeddings})
    return services


async def _check_labels(services: Services, one: QuestionSet) -> None:
    """A mistyped id would pass for a failure of search."""
    ids = {row["id"] for row in await services.db.all("select id from helpdesk.articles")}
    for question in one.questions:
        if question.articles and ids.isdisjoint(question.articles):
            raise Invalid(
                f"{one.name}: no article has the id {question.articles[0]!r} ({question.question!r})."
            )


def _print_json(results: Sequence[tuple[str, Figures, list[Outcome]]]) -> None:
    listed = [
        {
            "name": name,
            **rates,
            "misses": [
                {
                    "question": miss.question.question,
                    "expected": miss.question.articles,
                    "found": miss.found,
                    "answerable": miss.answerable,
                    "confidence": miss.confidence,
                }
                for miss in misses
            ],
        }
        for name, rates, misses in results
    ]
    print(json.dumps({"sets": listed, "mean": average([rates for _, rates, _ in results])}, indent=2))


def _print_table(results: Sequence[tuple[str, Figures, list[Outcome]]]) -> None:
    columns = [(name, rates) for name, rates, _ in results]
    if len(columns) > 1:
        columns.append(("mean", average([rates for _, rates in columns])))
    print(" " * 24, *(f"{name:>6}" for name, _ in columns), sep="  ")
    for key, label in _LABELS.items():
        if any(rates[key] is not None for _, rates in columns):
            digits = 0 if key == "questions" else 1 if key.endswith("ms") else 3
            cells = ["–" if rates[key] is None else f"{rates[key]:.{digits}f}" for _, rates in columns]
            aligned = (cell.rjust(max(len(name), 6)) for cell, (name, _) in zip(cells, columns, strict=True))
            print(label.ljust(24), *aligned, sep="  ")


def _print_misses(results: Sequence[tuple[str, Figures, list[Outcome]]]) -> None:
    for name, _, misses in results:
        print(f"\n{name}: {len(misses)} missed")
        for miss in misses:
            verb = "answered from" if miss.answerable else "refused, nearest"
            expected = " or ".join(miss.question.articles) or "a refusal"
            print(f"- {' '.join(miss.question.question.split())}")
            print(
                f"    {verb} {next(iter(miss.found), 'nothing')} ({miss.confidence:.2f}); expected {expected}"
            )
