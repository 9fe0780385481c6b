"""`helpdesk eval`: how often a member is shown the answer, and how often something wrong."""

import argparse
import os
import sys
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from infra.cli import confirm, target
from infra.evaluation import asking, printing, sets, written
from infra.evaluation.figures import figures, is_miss
from infra.evaluation.printing import Measured
from infra.evaluation.sets import LabelledQuestion, QuestionSet
from shared.core import desk as desks
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.knowledge import glossary
from shared.services import Services


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a folder with articles.jsonl and questions.jsonl, a folder of those, or a CSV to ask your "
        "own desk (default: the model-labelled questions of the sample desk)",
    )
    parser.add_argument(
        "--embeddings",
        choices=["gemini", "openai", "local", "multilingual", "none"],
        help="default: as `serve` chooses",
    )
    parser.add_argument("--no-reranker", action="store_true", help="search as a deployed function does")
    parser.add_argument("--splice", action="store_true", help="ask opening questions after another subject")
    parser.add_argument(
        "--written", action="store_true", help="score what your model writes, after telling you the cost"
    )
    parser.add_argument("--yes", action="store_true", help="accept that cost without being asked")
    parser.add_argument(
        "--sample", type=int, metavar="N", help="ask only N questions of each set, evenly drawn"
    )
    parser.add_argument("--misses", action="store_true", help="list the questions that went wrong")
    parser.add_argument("--json", action="store_true", help="print figures and misses as JSON")
    target.add_arguments(parser)


async def run(arguments: argparse.Namespace) -> None:
    settings = _settings(arguments.embeddings)
    if arguments.no_reranker:
        settings = settings.model_copy(update={"helpdesk_reranker": "none"})
    desk = desks.load(settings.helpdesk_desk)
    glossary.read(desk)  # Search would only log its faults.
    given = [one for path in arguments.paths for one in sets.read_path(path)]
    given = given or [sets.read_desk(desk)]
    # Questions that no article should answer are asked of every set that brings articles.
    alone = [one for one in given if one.articles or any(question.articles for question in one.questions)]
    off_topic = [question for one in given if alone and one not in alone for question in one.questions]
    if arguments.sample is not None:
        given, alone = ([sets.sampled(one, arguments.sample) for one in some] for some in (given, alone))
    if arguments.written:
        await _run_written(arguments, settings, alone or given)
        return
    results: list[Measured] = []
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
    (printing.print_json if arguments.json else printing.print_tables)(results)
    if arguments.misses and not arguments.json:
        printing.print_misses(results)


async def _run_written(arguments: argparse.Namespace, settings: Settings, given: list[QuestionSet]) -> None:
    """Turns are saved, so even the desk's own articles are asked in a scratch database."""
    if not settings.writing_models:
        raise Invalid("--written needs a model. Set GEMINI_API_KEY, or OPENAI_MODEL and its server.")
    async with AsyncExitStack() as stack:
        if not all(one.articles for one in given):
            own = await written.articles_of(await _own_desk(arguments, stack))
            given = [replace(one, articles=one.articles or own) for one in given]
        given = [sets.spliced(one) for one in given] if arguments.splice else given
        print(written.estimate(settings, given), file=sys.stderr)
        if not arguments.yes and not confirm.agreed("Go on?"):
            raise Invalid("No model was called. Add --yes to accept the cost.")
        scratch = await stack.enter_async_context(written.scratch_desk(settings))
        results = {}
        for one in given:
            print(f"Asking {one.name}…", file=sys.stderr)
            await asking.load(scratch, one.articles)
            await _check_labels(scratch, one)
            results[one.name] = await written.ask(scratch, one)
    printing.print_written(settings, results, as_json=arguments.json, with_misses=arguments.misses)


async def _measure(
    services: Services, one: QuestionSet, off_topic: list[LabelledQuestion], *, splice: bool
) -> Measured:
    questions = one.questions
    if splice:
        if not one.articles:
            raise Invalid("--splice needs folders that bring their own articles.")
        questions, off_topic = (sets.after_other_subjects(some, one) for some in (questions, off_topic))
    outcomes, strays = await asking.ask(services, questions), await asking.ask(services, off_topic)
    return Measured(one.name, figures(outcomes, strays), outcomes, list(filter(is_miss, outcomes + strays)))


def _settings(embeddings: str | None) -> Settings:
    given = Settings.read()
    decided = given.gemini_api_key or "helpdesk_embeddings" in given.model_fields_set
    chosen = embeddings or (given.helpdesk_embeddings if decided else "local")
    settings = Settings.read({**os.environ, "HELPDESK_EMBEDDINGS": chosen})
    if chosen == "gemini" and not settings.gemini_api_key:
        raise Invalid("Gemini's embeddings need GEMINI_API_KEY. Or use --embeddings local.")
    return settings


async def _own_desk(arguments: argparse.Namespace, stack: AsyncExitStack) -> Services:
    services = await stack.enter_async_context(target.services(arguments))
    if arguments.embeddings:
        services.settings = services.settings.model_copy(update={"helpdesk_embeddings": arguments.embeddings})
    if arguments.no_reranker:
        services.reranker = None
    return services


async def _check_labels(services: Services, one: QuestionSet) -> None:
    """A mistyped id would pass for a failure of search."""
    ids = {row["id"] for row in await services.db.all("select id from helpdesk.articles")}
    for question in one.questions:
        if question.articles and ids.isdisjoint(question.articles):
            raise Invalid(
                f"{one.name}: no article has the id {question.articles[0]!r} ({question.question!r})."
            )
