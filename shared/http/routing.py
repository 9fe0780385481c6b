"""Finding a request's route."""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import quote, unquote

from starlette.routing import compile_path
from starlette.types import Scope

from shared.http.routes import PREFIX, Route


def at_path(routes: Iterable[Route], scope: Scope) -> list[tuple[Route, dict[str, str]]]:
    """The routes at the request's path, whatever their method, each with the parts that it names."""
    # Matched before decoding, since an article's id may hold a slash.
    path = (
        scope["raw_path"].decode("latin-1").partition("?")[0]
        if scope.get("raw_path")
        else quote(scope["path"])
    )
    return [
        (route, {name: unquote(part) for name, part in match.groupdict().items()})
        for route in routes
        if (match := _pattern(route.path).match(path if route.page else path.removeprefix(PREFIX)))
    ]


@cache
def _pattern(path: str) -> re.Pattern[str]:
    return compile_path(path)[0]
