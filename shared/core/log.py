"""JSON logs, a line for each event. Nothing that a member wrote, no token and no address goes in."""

import json
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import uuid4

_request: ContextVar[dict[str, Any] | None] = ContextVar("request", default=None)


def event(action: str, severity: str = "INFO", **fields: object) -> None:
    line = {"severity": severity, "action": action, "request_id": request_id(), **fields}
    sys.stderr.write(json.dumps(line, default=str) + "\n")


def failure(action: str, error: BaseException, **fields: object) -> None:
    """Log an error's type and place, but not its message, which may quote the input."""
    frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    event(action, "ERROR", error=type(error).__name__, frames=frames[-8:], **fields)


def request_id() -> str | None:
    return (_request.get() or {}).get("request_id")


def note(**fields: object) -> None:
    """Add to the line that is written when the request ends."""
    (_request.get() or {}).update(fields)


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        stages = (_request.get() or {}).setdefault("ms", {})
        stages[name] = round(stages.get(name, 0) + (time.perf_counter() - start) * 1000, 1)


@contextmanager
def request(function: str) -> Iterator[None]:
    fields: dict[str, Any] = {"request_id": uuid4().hex, "function": function}
    token = _request.set(fields)
    try:
        with stage("total"):
            yield
    finally:
        event("request", **fields)
        _request.reset(token)
