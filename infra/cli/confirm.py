"""Asking the operator before something that costs money or cannot be undone."""

import sys


def agreed(question: str) -> bool:
    """False when there is no terminal to ask in."""
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
