"""The `[rules]` table of a desk's wording files."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from shared.core.desk import Desk
from shared.text import wording

Tables = dict[str, dict[str, Any]]
"""The rules of each of a desk's languages, in the desk's order."""

Built = TypeVar("Built")


def tables_of(desk: Desk) -> Tables:
    return {language: wording.of(desk, language).rules for language in desk.languages}


def once_per_desk(build: Callable[[Tables], Built]) -> Callable[[Desk], Built]:
    """Turn a function of the rules into a function of the desk that does its work on first use."""
    built: dict[tuple[Path, tuple[str, ...]], Built] = {}

    @wraps(build)
    def of(desk: Desk) -> Built:
        key = (desk.folder, tuple(desk.languages))
        if key not in built:
            built[key] = build(tables_of(desk))
        return built[key]

    return of


def listed(tables: Tables, name: str) -> frozenset[str]:
    """The words of one list, in all the languages."""
    return frozenset(word for table in tables.values() for word in table.get(name, "").split())
