from typing import NamedTuple

Key = tuple[object, ...]
"""One meaning in a form that does not depend on how it was written, such as ("amount", "INR", 5000)."""


class Fact(NamedTuple):
    text: str
    needs: list[Key]  # Written in an answer, it is supported by any one of these.
    holds: list[Key]  # Written in a passage, it supports all of these.
    # "3 guests" may rest on any 3 that counts something, unless the evidence counts guests itself.
    loosely: Key = ()
    unless: Key = ()


def exactly(text: str, *key: object) -> Fact:
    return Fact(text, [key], [key])
