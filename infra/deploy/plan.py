"""The functions to deploy, the paths that reach each, and how long each may run."""

import re
from importlib.metadata import requires

from infra.routes import ROUTES

FUNCTIONS = sorted({route.function for route in ROUTES})
FALLBACK = "web"
"""Answers the paths that are nobody's."""

_LONG = {"ingest", "backfill", "summarize", "maintain", "admin"}

# The libraries that only some functions use. Every function gets the rest.
_ONLY_FOR = {
    "admin": {"pillow"},
    "letters": {"pillow", "reportlab", "uharfbuzz"},
    "ingest": {"icalendar", "lxml", "mammoth", "markdownify", "openpyxl", "pdfplumber", "pillow", "protego"}
    | {"pypdfium2", "python-pptx", "pyyaml", "recurring-ical-events", "xlrd"},
}


def requirements(function: str) -> list[str]:
    unused = set[str]().union(*_ONLY_FOR.values()) - _ONLY_FOR.get(function, set())
    deployed = (each for each in requires("bma-helpdesk") or () if "extra ==" not in each)
    return [each for each in deployed if each.partition("==")[0] not in unused]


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
