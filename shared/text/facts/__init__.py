"""The check: no figure, address or link reaches a member unless the evidence holds it.

docs/architecture.md lists what counts as a fact and which forms are equal.
"""

from collections.abc import Iterable
from datetime import date
from functools import cached_property, lru_cache

from shared.core.desk import Desk
from shared.text import markdown
from shared.text.facts import actions, subjects
from shared.text.facts.extraction import facts_in
from shared.text.facts.fact import Fact, Key
from shared.text.facts.vocabulary import Vocabulary
from shared.text.rules import once_per_desk
from shared.text.tokeniser import unquoted

_vocabulary = once_per_desk(Vocabulary)


def mentions(desk: Desk, title: str, content: str) -> list[subjects.Mention]:
    """The amounts, times, dates, lengths and phone numbers of an article, each with what it is about."""
    return subjects.in_text(f"# {title}\n\n{markdown.without_struck(content)}", _vocabulary(desk))


def stated(desk: Desk, text: str) -> list[Fact]:
    return facts_in(markdown.without_struck(text), _vocabulary(desk))


def subject(desk: Desk, text: str) -> subjects.Words:
    """The words that say what a text is about."""
    return subjects.subject_of(text, _vocabulary(desk))


class Evidence:
    """What one turn may state: its cited passages, the desk's settings and that today is today."""

    def __init__(self, desk: Desk, texts: Iterable[str], today: date) -> None:
        self._phrasebook = actions.phrasebook(desk)
        self._vocabulary = _vocabulary(desk)
        self._texts = list(map(markdown.without_struck, texts))
        self._today = today

    def unsupported(self, sentence: str) -> list[str]:
        """The facts in a sentence that the evidence does not hold, or holds of something else, as written."""
        missing = [
            fact.text
            for fact in facts_in(sentence, self._vocabulary)
            if fact.needs and not (self._supports(fact) or self._tells_today(fact, sentence))
        ]
        faults = missing or subjects.misplaced(sentence, self._texts, self._vocabulary)
        return list(dict.fromkeys(faults))

    def claims_action(self, sentence: str) -> bool:
        """Whether an answer says that something was or will be done for this member. It never is."""
        return actions.claimed(self._phrasebook, sentence, self._texts)

    def _supports(self, fact: Fact) -> bool:
        loosely = fact.loosely in self._held and fact.unless not in self._held
        return loosely or any(map(self._holds, fact.needs))

    def _holds(self, key: Key) -> bool:
        if key in self._held:
            return True
        if key[0] != "date":
            return False
        # "5 March" under the heading "Events in 2027".
        _, year, month, day = key
        undated = ("date", None, month, day) in self._held and ("dated", month, day) not in self._held
        return undated and ("bare", year) in self._held

    def _tells_today(self, fact: Fact, sentence: str) -> bool:
        """Today's date may be given as today's, and the year as it is, but neither as a deadline."""
        year, month, day = self._today.year, self._today.month, self._today.day
        is_year = ("number", year) in fact.needs
        if not (is_year or {("date", year, month, day), ("date", None, month, day)} & {*fact.needs}):
            return False
        own = unquoted(subjects.statement(fact, sentence, self._vocabulary))
        return not self._vocabulary.limiting.search(own) and bool(
            is_year or self._vocabulary.today.search(own)
        )

    @cached_property
    def _held(self) -> frozenset[Key]:
        return frozenset[Key]().union(*(_held_by(text, self._vocabulary) for text in self._texts))


@lru_cache(maxsize=256)
def _held_by(text: str, vocabulary: Vocabulary) -> frozenset[Key]:
    return frozenset(key for fact in facts_in(text, vocabulary) for key in fact.holds)
