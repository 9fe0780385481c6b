"""The check: no figure, address or link reaches a member unless the evidence holds it.

docs/checks.md lists what counts as a fact and which forms are equal.
"""

from collections.abc import Iterable
from datetime import date
from functools import cached_property, lru_cache

from shared.desk import Desk
from shared.language.facts import subjects
from shared.language.facts.fact import Fact, Key
from shared.language.facts.moments import date_fact
from shared.language.facts.reading import facts_in
from shared.language.facts.vocabulary import Vocabulary
from shared.language.rules import once_per_desk

_vocabulary = once_per_desk(Vocabulary)


class Evidence:
    """What one turn may state: its cited passages, the desk's settings and today's date."""

    def __init__(self, desk: Desk, texts: Iterable[str], today: date) -> None:
        self._vocabulary = _vocabulary(desk)
        self._texts = list(texts)
        self._today = today

    def unsupported(self, sentence: str) -> list[str]:
        """The facts in a sentence that the evidence does not hold, or holds of something else, as written."""
        facts = facts_in(sentence, self._vocabulary)
        missing = (fact.text for fact in facts if fact.needs and not self._supports(fact))
        faults = list(missing) or subjects.misplaced(sentence, self._texts, self._vocabulary)
        return list(dict.fromkeys(faults))

    def _supports(self, fact: Fact) -> bool:
        loosely = fact.loosely in self._held and fact.unless not in self._held
        return loosely or any(map(self._holds, fact.needs))

    def _holds(self, key: Key) -> bool:
        if key in self._held:
            return True
        if key[0] == "date":
            _, year, month, day = key
            if key in date_fact("", self._today.year, self._today.month, self._today.day).holds:
                return day is not None
            # "5 March" under the heading "Events in 2027".
            undated = ("date", None, month, day) in self._held and ("dated", month, day) not in self._held
            return undated and ("bare", year) in self._held
        return key == ("number", self._today.year)

    @cached_property
    def _held(self) -> frozenset[Key]:
        return frozenset[Key]().union(*(_held_by(text, self._vocabulary) for text in self._texts))


@lru_cache(maxsize=256)
def _held_by(text: str, vocabulary: Vocabulary) -> frozenset[Key]:
    return frozenset(key for fact in facts_in(text, vocabulary) for key in fact.holds)
