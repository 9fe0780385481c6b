"""Keeps the garbage collector from searching what a process loads once and keeps."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


def starting() -> None:
    gc.set_threshold(150_000)


@cache
def started() -> None:
    gc.freeze()
    # The default is 700. Much more than this would let the HTTP clients' garbage pile up.
    gc.set_threshold(5000, 4, 4)


@contextmanager
def loading() -> Iterator[None]:
    """For a large import."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()
