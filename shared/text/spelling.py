"""Words as people type them in a hurry, and strings that are not words at all."""

import re
from collections.abc import Iterator

_REPEATS = re.compile(r"(.)\1+")
_LONGEST_WORD = 30
_SHORTEST_STEM = 3

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEY_RUNS = frozenset(
    run[start : start + 4]
    for row in _KEYBOARD_ROWS
    for run in (row, row[::-1])
    for start in range(len(row) - 3)
) - {"erty"}
_UNSAYABLE = re.compile(r"[^aeiouy]{6}|^[^aeiouy]{5}|(.{1,3})\1{3}|^(.{3,4})\2+$|q[^uai]|[jx][^aeiouy]{3}")


class Speller:
    """Maps a message's words to those that the rules know."""

    def __init__(self, known: frozenset[str], misspelt: frozenset[str], endings: frozenset[str]) -> None:
        self._known = known
        self._endings = tuple(sorted(endings, key=lambda ending: (len(ending), ending)))
        # Only listed words may be a letter out: "insured" must not become "injured".
        self._near = {near: word for word in sorted(misspelt) for near in _less_a_letter(word)}
        self._openings = {word[0] for word in misspelt}
        self._doubled = {_squeezed(word): word for word in sorted(misspelt)}

    def mend(self, tokens: list[str]) -> Iterator[str]:
        mended = {token: self._mend(token) for token in set(tokens) - self._known}
        for token in tokens:
            yield from mended.get(token, (token,))

    def _mend(self, word: str) -> tuple[str, ...]:
        if len(word) > _LONGEST_WORD or not word.isalpha():
            return (word,)
        if word.endswith(self._endings):
            for ending in self._endings:
                stem = word.removesuffix(ending)
                if len(stem) > _SHORTEST_STEM and stem in self._known:
                    return stem, ending
        squeezed = _squeezed(word)
        if squeezed in self._doubled:
            return (self._doubled[squeezed],)
        if squeezed in self._known:
            return (squeezed,)
        if word[0] in self._openings:
            for near in _less_a_letter(word):
                if near in self._near:
                    return (self._near[near],)
        return (word,)


def _squeezed(word: str) -> str:
    return _REPEATS.sub(lambda repeat: repeat[1], word)


def _less_a_letter(word: str) -> list[str]:
    """Two words share one of these when a letter was dropped, added, changed or moved."""
    return [word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))]


def is_keyboard_noise(word: str) -> bool:
    if not word.isascii():
        return False
    return (
        len(word) > _LONGEST_WORD
        or bool(_UNSAYABLE.search(word))
        or any(word[start : start + 4] in _KEY_RUNS for start in range(len(word) - 3))
    )
