"""`helpdesk ingest`: import files and folders, or read websites."""

import argparse
import asyncio
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from functions.admin.knowledge import listing
from functions.ingest.importing import values
from functions.ingest.importing.batch import BatchResult, FileResult
from functions.ingest.importing.files import found_at
from functions.ingest.intake import take_in
from infra.cli import sources, target
from infra.local import ocr
from shared.core.errors import Invalid
from shared.knowledge.vectors import backfill, backlog
from shared.services import Services

_EMBEDDING_SECONDS = 3600  # The articles are saved by then, so Ctrl+C loses nothing.

Show = Callable[..., None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a file, a folder, or the URL of a site, Google Doc or calendar",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    parser.add_argument(
        "--prune", action="store_true", help="delete the articles whose file or row has left these paths"
    )
    parser.add_argument(
        "--replace", action="store_true", help="also replace what was changed or deleted in the console"
    )
    parser.add_argument(
        "--base-url",
        type=_address,
        metavar="URL",
        help="where these Markdown pages are published, to link back",
    )
    sources.add_arguments(parser)
    target.add_arguments(parser)


def _address(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", text):
        raise argparse.ArgumentTypeError("give the site's address, such as https://example.org/handbook")
    return text


async def run(arguments: argparse.Namespace) -> int:
    if any("://" in path for path in arguments.paths):
        return await _read_sources(arguments)
    if arguments.public is not None or arguments.exclude or arguments.schedule:
        raise Invalid("--public, --exclude and --schedule are for addresses, which begin with https://.")
    paths = [Path(path) for path in arguments.paths]
    files = found_at(paths)
    if not files:  # Also keeps --prune from emptying the desk when a drive is not mounted.
        raise Invalid(f"There are no files in {', '.join(arguments.paths)}.")
    prune = [path.resolve() for path in paths] if arguments.prune else []
    async with target.services(arguments) as services:
        services.ocr = ocr.text_of
        with _progress_bar() as show:
            outcome = await take_in(
                services,
                files,
                base_url=arguments.base_url or "",
                replace=arguments.replace,
                dry_run=arguments.dry_run,
                prune=prune,
                progress=partial(show, total=len(files)),
            )
        _report(outcome, dry_run=arguments.dry_run)
        if not arguments.dry_run:
            await _embed(services)
            if await listing.guests_read_nothing(services):
                print(
                    "Guests are allowed, but can read no article. Select some under Articles in the console."
                )
    return int(any(result.error for result in outcome.files))


async def _read_sources(arguments: argparse.Namespace) -> int:
    if not all("://" in path for path in arguments.paths):
        raise Invalid("Give files and addresses in separate commands.")
    if arguments.dry_run or arguments.replace or arguments.base_url:
        raise Invalid("--dry-run, --replace and --base-url are for files.")
    read = []
    async with target.services(arguments) as services:
        for url in arguments.paths:
            with _progress_bar() as show:
                id = await sources.read(services, url, arguments, show)
            read.append(await sources.report(services, id))
        await _embed(services)
    return int(not all(read))


async def _embed(services: Services) -> None:
    total = await backlog(services)
    with _progress_bar() as show:
        embedding = asyncio.create_task(backfill(services, _EMBEDDING_SECONDS))
        while not embedding.done():
            show("Embedding", total - await backlog(services), total)
            await asyncio.wait([embedding], timeout=1)
        await embedding
    if waiting := await backlog(services):
        print(f"{waiting:,} passages are found by keyword only, until the scheduled backfill embeds them.")


@contextmanager
def _progress_bar() -> Iterator[Show]:
    if not sys.stderr.isatty():
        yield lambda step, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total)


def _report(outcome: BatchResult, *, dry_run: bool) -> None:
    for result in outcome.files:
        status, detail = _describe(result)
        if status != "unchanged" or result.warnings:
            print(f"{status:<9} {result.name}: {detail}")
        for warning in result.warnings:
            print(f"{'':<9} ! {warning}")
    for id, language in outcome.pruned:
        print(f"{'deleted':<9} {id} ({language})")
    for id, language in outcome.not_pruned:
        print(f"{'conflict':<9} {id} ({language}) has left its file, but was edited in the console.")
    if outcome.passed_over:
        kinds = Counter(Path(name).suffix.lower() or Path(name).name for name in outcome.passed_over)
        listed = values.some([f"{number:,} {kind}" for kind, number in kinds.most_common()])
        print(f"Passed over as pictures, code or no page of the site: {listed}.")
    counts: Counter[str] = Counter(article.status for result in outcome.files for article in result.articles)
    counts["deleted"] = len(outcome.pruned)
    counts["conflict"] += len(outcome.not_pruned)
    refused = sum(bool(result.error) for result in outcome.files)
    print(f"Files: {len(outcome.files) - refused:,} read, {refused:,} refused. Articles: {_tally(counts)}.")
    if counts["conflict"]:
        print("Choose what to keep under Articles in the console, or import again with --replace.")
    if dry_run:
        print("This was a dry run, so nothing was changed.")


def _describe(result: FileResult) -> tuple[str, str]:
    if result.error:
        return "refused", result.error
    if len(result.articles) == 1:
        (article,) = result.articles
        return article.status, f"{article.title} [{article.id}, {article.language}]"
    counts: Counter[str] = Counter(article.status for article in result.articles)
    mixed = "conflict" if counts["conflict"] else "updated"
    return mixed if len(counts) > 1 else next(iter(counts), "unchanged"), _tally(counts)


def _tally(counts: Counter[str]) -> str:
    words = {"conflict": "in conflict"}
    return ", ".join(f"{n:,} {words.get(status, status)}" for status, n in counts.items() if n) or "none"
