"""The answer when no model writes one."""

from dataclasses import dataclass

from shared.desk import Desk
from shared.search.query import Query
from shared.search.results import Found, Result


@dataclass(frozen=True)
class Quote:
    text: str
    result: Result


def quote(desk: Desk, query: Query, found: Found) -> Quote:
    """`found` must have a result."""
    return Quote(found.results[0].text, found.results[0])
