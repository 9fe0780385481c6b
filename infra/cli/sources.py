"""`helpdesk ingest URL`: add a source, and read it now."""

import argparse
import asyncio
from collections.abc import Callable
from typing import get_args

from pydantic import ValidationError

from functions.ingest.sources import catalogue, sync
from functions.ingest.sources.catalogue import Changes, NewSource, SourceStatus
from functions.ingest.sources.records import Schedule
from shared.core.errors import Invalid
from shared.core.models import explain
from shared.services import Services

_SECONDS = 24 * 3600  # A sync has limits of its own.
_LONGEST_WAIT = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--public", action=argparse.BooleanOptionalAction, help="let guests read what a URL gives"
    )
    parser.add_argument(
        "--exclude",
        action="append",
        metavar="PATTERN",
        help="leave out addresses that hold this; * is anything",
    )
    parser.add_argument(
        "--schedule", choices=get_args(Schedule), help="how often to read a URL (default: daily)"
    )


async def read(services: Services, url: str, arguments: argparse.Namespace, show: Callable[..., None]) -> int:
    """Returns the source's id. An option that is not given stays as it was, and exclusions add up."""
    given = {name: value for name in Changes.model_fields if (value := getattr(arguments, name)) is not None}
    try:
        new = NewSource(url=url, **given)
    except ValidationError as error:
        raise Invalid(f"{explain(error)}.") from None
    if id := await catalogue.find(services, url):
        given["exclude"] = (await catalogue.status(services, id)).exclude + new.exclude
        await catalogue.change(services, id, Changes(**given), trusted=True)
    else:
        id = await catalogue.add(services, new, trusted=True)
    await catalogue.start(services, id, prune=arguments.prune)

    while (source := await catalogue.status(services, id)).syncing:
        if source.paused_until and (source.paused_until - services.now()).total_seconds() > _LONGEST_WAIT:
            break
        work = asyncio.create_task(sync.advance(services, _SECONDS, id))
        while not (await asyncio.wait([work], timeout=0.5))[0]:
            source = await catalogue.status(services, id)
            show("Reading", source.visited, source.found)
        if not await work:  # The site asked for a pause, or a running server has taken the work.
            show("Reading", source.visited, source.found)
            await asyncio.sleep(0.5)
    return id


async def report(services: Services, id: int) -> bool:
    """Whether the source could be read."""
    source = await catalogue.status(services, id)
    if source.syncing or not source.result:
        print(f"{source.url} asked for a pause. The scheduled sync goes on after it.")
        return False
    result = source.result
    if result.error:
        print(f"{'failed':<9} {source.url}: {result.error} No article was deleted.")
        return False
    for page in await catalogue.pages(services, id):
        if page.note and page.state != "duplicate":
            print(f"{page.state:<9} {page.url}: {page.note}")
    for warning in result.warnings:
        print(f"{'':<9} ! {warning}")
    print(f"{source.url}: {source.visited:,} read. Articles: {_tally(source)}.")
    if result.missing:
        print(
            f"{result.missing:,} pages vanished at once, so their articles were kept. --prune retires them."
        )
    if result.conflict:
        print("Choose what to keep under Articles in the console.")
    if services.desk.features.guests and not source.public:
        print("Guests cannot read these articles. Add --public to let them.")
    return not result.missing


def _tally(source: SourceStatus) -> str:
    words = {name: name for name in ("created", "updated", "unchanged", "retired")} | {
        "conflict": "in conflict"
    }
    counts = {word: getattr(source.result, name) for name, word in words.items()}
    return ", ".join(f"{count:,} {word}" for word, count in counts.items() if count) or "none"
