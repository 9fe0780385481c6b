"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from functions.ingest.importing import records, values
from functions.ingest.importing.reading import Reading, check_count
from shared.core.errors import Invalid
from shared.knowledge.article import Article
from shared.text.decoding import decode

_SPACE = re.compile(r"\s*")


def read(data: bytes, reading: Reading) -> None:
    items = list(_items(decode(data, reading.warnings)))
    if not items:
        raise Invalid("The file holds no articles.")
    for place, item in items:
        if not isinstance(item, dict):
            raise Invalid(f'In {place}: expected an object, like {{"title": "...", "content": "..."}}.')
    reading.says |= Article.model_fields.keys()
    records.add_records(reading, items)


def _items(text: str) -> Iterator[tuple[str, Any]]:
    """Any number of values, one after another, so that it does not matter which ending the file has."""
    # Numbers stay as they are written: an id of 7, an answer of 1.50.
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_int=str, parse_float=str, strict=False)
    position = count = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Invalid(
                f"Not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
                "Look there for a comment, a stray comma or a missing quote."
            ) from None
        except RecursionError:
            raise Invalid("The JSON is nested too deeply.") from None
        for item in _unwrap(value):
            count += 1
            check_count(count)
            yield f"entry {count}", item


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise Invalid(f"An object gives {values.shown(name)} twice. Remove one.")
    return found


def _unwrap(value: Any) -> list[Any]:
    """A list, one article, or an object around a list, such as `{"articles": [...]}`."""
    if isinstance(value, dict) and not records.describes_articles(value):
        lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        return [item for inner in lists for item in inner] or [value]
    return value if isinstance(value, list) else [value]
