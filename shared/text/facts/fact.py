from typing import NamedTuple

Key = tuple[object, ...]
"""One meaning in a form that does not depend on how it was written, such as ("amount", "INR", 5000)."""


class Fact(NamedTuple):
    text: str
    needs: list[Key]  # In an answer, the fact is supported if the evidence has any one of these keys.
    holds: list[Key]  # In a passage, the fact supports all of these keys.
    # "3 guests" may rest on any 3 that counts something, unless the evidence counts guests itself.
    loosely: Key = ()
    unless: Key = ()


def exactly(text: str, *key: object) -> Fact:
    return Fact(text, [key], [key])
