"""The functions to deploy, the paths that reach each, and how long each may run."""

import re

from infra.routes import ROUTES

FUNCTIONS = sorted({route.function for route in ROUTES})
FALLBACK = "web"
"""Answers the paths that are nobody's."""

_LONG = {"ingest", "backfill", "summarize", "maintain", "admin"}


def seconds(function: str) -> int:
    return 300 if function in _LONG else 60


def patterns() -> dict[str, str]:
    """A regular expression for each path, with its function. The first that matches wins."""
    found: dict[str, str] = {}
    for route in ROUTES:
        # The groups have no names, since Vercel would add named ones to the query.
        pattern = re.sub(r"\{\w+(:path)?\}", lambda part: "(.*)" if part[1] else "([^/]+)", route.full_path)
        found.setdefault(pattern, route.function)
    return found
