"""The `[rules]` table of a desk's wording files."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from shared.core.desk import Desk
from shared.text import wording
from shared.text.tokeniser import plain

Tables = dict[str, dict[str, Any]]
"""The rules of each of a desk's languages, in the desk's order."""

Built = TypeVar("Built")


def tables_of(desk: Desk) -> Tables:
    """Members type a language in any of its scripts, whichever the desk answers in."""
    scripts = (script for language in desk.languages for script in wording.scripts_of(desk, language))
    return {script: wording.as_written(desk, script).rules for script in scripts}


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
    return frozenset(word for table in tables.values() for word in plain(table.get(name, "")).split())
