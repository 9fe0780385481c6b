"""Decides which questions ask the same thing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from shared.core.desk import Desk
from shared.knowledge.lexicon import lexicon
from shared.text.grammar import grammar
from shared.text.tokeniser import search_words

_ALIKE = 0.45
_SHARE_OF_MEANING = 0.65  # Shared words make up the rest.
_EXTRA_GAPS = 20  # Added to the number of gaps, so that the first few do not decide which words are rare.


@dataclass
class Phrasing:
    """One way of asking, which stands for all of its repeats."""

    digest: str
    terms: list[str]
    embedded: bool
    gap_id: UUID = field(default_factory=uuid4)  # It stays in this gap if it matches no other.


def in_english(desk: Desk, text: str, language: str) -> str:
    """Word for word, which is enough to compare it with a question in another language."""
    return text if language == "en" else lexicon(desk, language).gloss(text) or text


def terms_of(desk: Desk, english: str) -> list[str]:
    rules = grammar(desk, "en")
    return sorted(set(rules.stems([word for word in search_words(english) if word not in rules.stop_words])))


class Gaps:
    """A question joins the gap whose phrasings it is most like on average. Going by the nearest one alone
    would let a chain of near questions join two subjects."""

    def __init__(self, phrasings: Iterable[Phrasing]) -> None:
        self._by_digest: dict[str, Phrasing] = {}
        self._by_term: dict[str, list[Phrasing]] = defaultdict(list)
        self._gaps_with: dict[str, set[UUID]] = defaultdict(set)
        self._sizes: Counter[UUID] = Counter()
        for phrasing in phrasings:
            self._add(phrasing)

    def place(self, new: Phrasing, meanings: Mapping[str, float]) -> UUID:
        """`meanings` says by digest how near in meaning other phrasings are; one left out is far."""
        if known := self._by_digest.get(new.digest):
            return known.gap_id
        new.gap_id = self._most_alike(new, meanings) or new.gap_id
        self._add(new)
        return new.gap_id

    def _most_alike(self, new: Phrasing, meanings: Mapping[str, float]) -> UUID | None:
        shared: dict[str, float] = defaultdict(float, dict.fromkeys(meanings, 0.0))
        for term in new.terms:
            weight = self._weight([term])
            for other in self._by_term[term]:
                shared[other.digest] += weight
        own = self._weight(new.terms)
        averages: dict[UUID, float] = defaultdict(float)
        for digest in shared.keys() & self._by_digest.keys():
            other = self._by_digest[digest]
            likeness = shared[digest] and shared[digest] / math.sqrt(own * self._weight(other.terms))
            if new.embedded and other.embedded:
                likeness += _SHARE_OF_MEANING * (meanings.get(digest, 0) - likeness)
            averages[other.gap_id] += likeness / self._sizes[other.gap_id]
        best = max(averages, key=lambda gap_id: averages[gap_id], default=None)
        return best if best and averages[best] >= _ALIKE else None

    def _weight(self, terms: list[str]) -> float:
        # Counted by gap, so that a subject does not lose weight by being asked about often.
        gaps = len(self._sizes) + _EXTRA_GAPS
        return sum(math.log(gaps / max(len(self._gaps_with[term]), 1)) for term in terms)

    def _add(self, phrasing: Phrasing) -> None:
        self._by_digest[phrasing.digest] = phrasing
        self._sizes[phrasing.gap_id] += 1
        for term in phrasing.terms:
            self._by_term[term].append(phrasing)
            self._gaps_with[term].add(phrasing.gap_id)
