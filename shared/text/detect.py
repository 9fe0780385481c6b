"""Which of a desk's languages a text is in.

Grammar words decide, because nouns are borrowed: "Membership fee engzat nge?" is Mizo. Other words count
by how they are spelt, which is learnt from each language's wording file.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path

from shared.core.desk import Desk
from shared.text import wording
from shared.text.tokeniser import WORD, plain, words
from shared.text.wording import Wording

_ENOUGH_CHARACTERS = 2000
_ADDRESS = re.compile(r"(?<!\S)\S*(?:@|://)\S*")
_LONGEST_RUN = 4
_ANY_LETTER = 1 / 30

# What a word counts for at most, where a grammar word counts 1.
_NATIVE = 0.9
_BORROWABLE = 0.25  # An English word, which writers of other languages use freely.
_ALL_BORROWABLE = 0.75  # The cap on all such words together.
_NAME = 0.2
# The log odds of a spelling at which it begins to count, and at which it counts in full.
_FAINT, _PLAIN = 1.0, 6.0

_EXPECTED = 0.1
_CLEAR_WORDS = 3
_CLEAR_LEAD = 1.3
_CLEAR_RATIO = 3


def language_of(desk: Desk, text: str, expected: str | None = None) -> str:
    """The likeliest language. If nothing tells them apart, the expected one or else the desk's first."""
    signs = _signs(desk, _words(text), expected)
    return max(signs, key=lambda language: signs[language].total + _EXPECTED * (language == expected))


def clear_language_of(desk: Desk, text: str) -> str | None:
    """None for a text that is mixed or very short."""
    typed = _words(text)
    signs = _signs(desk, typed)
    language = max(signs, key=lambda language: signs[language].total)
    own = signs.pop(language)
    against = sum(other.grammar + other.spelling for other in signs.values())
    leads = own.total >= max(against + _CLEAR_LEAD, against * _CLEAR_RATIO)
    return language if len(typed) >= _CLEAR_WORDS and own.grammar and leads else None


def _words(text: str) -> list[str]:
    """With their capitals, which mark names. Links and figures belong to no language."""
    prose = _ADDRESS.sub(" ", plain(text[:_ENOUGH_CHARACTERS])).replace("'", "").replace("_", " ")
    return [word for word in re.findall(WORD, prose) if not any(map(str.isdigit, word))]


@dataclass
class _Signs:
    """What speaks for one language."""

    grammar: int = 0
    spelling: float = 0
    borrowable: float = 0

    @property
    def total(self) -> float:
        return self.grammar + self.spelling + min(self.borrowable, _ALL_BORROWABLE)


def _signs(desk: Desk, typed: list[str], expected: str | None = None) -> dict[str, _Signs]:
    signs = {language: _Signs() for language in desk.languages}
    if len(signs) == 1:
        return signs
    models = {language: _model(desk, language) for language in signs}
    for place, written in enumerate(typed):
        word = written.casefold()
        if owners := [language for language, model in models.items() if word in model.grammar]:
            signs[owners[0]].grammar += len(owners) == 1
            continue
        (best, language), (second, _), *_ = sorted(
            ((model.likelihood(word), language) for language, model in models.items()), reverse=True
        )
        strength = min(1, max(0, best - second - _FAINT) / (_PLAIN - _FAINT))
        if expected in models and word in models[expected].shared:
            signs[expected].borrowable += _BORROWABLE
        elif language == "en":
            signs[language].borrowable += _BORROWABLE * strength
        else:
            signs[language].spelling += (_NAME if place and written.istitle() else _NATIVE) * strength
    return signs


class _Model:
    """A language's grammar words, and its spelling as letter n-grams with Witten-Bell smoothing."""

    def __init__(self, grammar: set[str], known: set[str], shared: set[str]) -> None:
        self.grammar = grammar
        self.shared = shared  # Words that English has too, such as Mizo "man" (price).
        self._counts = _count_runs(known - shared | grammar)
        # For each run's start: how often it occurs, and how many different letters follow it.
        self._starts: dict[str, tuple[int, int]] = {}
        for run, count in self._counts.items():
            seen, endings = self._starts.get(run[:-1], (0, 0))
            self._starts[run[:-1]] = seen + count, endings + 1
        self.likelihood = lru_cache(4096)(self._likelihood)

    def _likelihood(self, word: str) -> float:
        total = 0.0
        for longest in _longest_runs(word):
            chance = _ANY_LETTER
            for length in range(1, len(longest) + 1):
                seen, endings = self._starts.get(longest[-length:-1], (0, 0))
                if endings:
                    chance = (self._counts[longest[-length:]] + endings * chance) / (seen + endings)
            total += math.log(chance)
        return total


def _longest_runs(word: str) -> list[str]:
    """For each letter and for the word's end, the longest run of letters that ends there."""
    marked = f"^{word}$"
    return [marked[:end][-_LONGEST_RUN:] for end in range(2, len(marked) + 1)]


def _count_runs(known: set[str]) -> Counter[str]:
    """Shorter runs are counted from the longer ones that end in them, which are far fewer than letters."""
    counts = Counter(chain.from_iterable(map(_longest_runs, known)))
    for length in range(_LONGEST_RUN, 1, -1):
        for run in [run for run in counts if len(run) == length]:
            counts[run[1:]] = counts.get(run[1:], 0) + counts[run]
    return counts


_models: dict[tuple[Path, tuple[str, ...]], _Model] = {}


def _model(desk: Desk, language: str) -> _Model:
    scripts = wording.scripts_of(desk, language)
    if (key := (desk.folder, tuple(scripts))) not in _models:
        own = [wording.as_written(desk, script) for script in scripts]
        known = set[str]().union(*map(_words_in, own))
        shared = set() if language == "en" else known & _words_in(wording.as_written(desk, "en"))
        common = {word for each in own for word in words(each.rules.get("common", ""))}
        _models[key] = _Model(common, known, shared)
    return _models[key]


def _words_in(texts: Wording) -> set[str]:
    entries = (str(entry) for table in texts.tables.values() for entry in table.values())
    # Most are repeats, and only those outside ASCII are slow to fold.
    pieces = sorted(set(" ".join(entries).split()), key=str.isascii)
    return {word for _, alike in groupby(pieces, str.isascii) for word in words(" ".join(alike))}
