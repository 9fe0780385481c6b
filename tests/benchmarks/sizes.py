"""Runs a measurement on a small database and on a large one."""

import asyncio
import contextlib
import io
import tempfile
from pathlib import Path

from infra.local.postgres import postgres
from infra.migrate import migrate

SIZES = (1000, 100_000)


def compare(measure):
    """Prints a table of what `await measure(database_url, conversations)` returns: milliseconds by name."""
    columns = []
    for size in SIZES:
        with (
            tempfile.TemporaryDirectory() as folder,
            postgres(Path(folder), "benchmark", durable=False) as url,
            contextlib.redirect_stderr(io.StringIO()),
        ):
            migrate(url)
            columns.append(asyncio.run(measure(url, size)))
    print(f"| Request | {' | '.join(f'{size:,} conversations' for size in SIZES)} |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:,.0f} ms' for column in columns)} |")
