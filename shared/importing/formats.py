"""Choosing the reader for a file. A reader's parser is imported when the first such file arrives."""

import importlib
import logging
from pathlib import PurePosixPath

from shared.errors import Invalid
from shared.importing.reading import Reading

log = logging.getLogger(__name__)

MAX_BYTES = 50_000_000

_READERS = {
    "markdown": ".md .markdown .txt .text",
    "json_files": ".json .jsonl .ndjson",
}
READERS = {ending: reader for reader, endings in _READERS.items() for ending in endings.split()}


def read(name: str, data: bytes) -> Reading:
    """The articles in one file. Raises `Invalid`, with advice, when there are none."""
    reading = Reading(name)
    reader = READERS.get(PurePosixPath(name).suffix.lower())
    if reader is None:
        raise Invalid("This kind of file cannot be read.")
    importlib.import_module(f"shared.importing.{reader}").read(data, reading)
    return reading
