"""The passages of one language, indexed by term."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from shared.text.grammar import Grammar, Spellings

# Counted as if they existed and held no term, so that rarity means something on a very small desk.
_UNSEEN = 20
_USUAL_PASSAGE = 80

Forms = tuple[tuple[str, float], ...]
"""Terms or phrases that stand for one word of a question, each with how far it is trusted, most first."""

_spellings: dict[Grammar, Spellings] = {}


class Word(NamedTuple):
    forms: Forms
    telling: float  # How much it says of the question's subject, up to 1.


@dataclass(frozen=True, slots=True)
class Match:
    """Where one word of a question occurs, and its BM25 value there."""

    telling: float
    rarity: float
    worth: dict[str, float]  # The score for one occurrence of each term.
    passages: dict[int, float]
    articles: dict[int, float]

    @property
    def at_best(self) -> float:
        return min(max(self.worth.values(), default=0), self.rarity)


class Postings:
    def __init__(self, grammar: Grammar, sample: "Postings | None" = None) -> None:
        """Passages that were picked for one question cannot tell how rare its words are. A `sample` can."""
        self._sample = sample or self
        self.grammar = grammar
        self.of: dict[str, list[int]] = defaultdict(list)
        self.article_of: dict[int, int] = {}
        self.terms: dict[int, list[str]] = {}
        self.article_lengths: Counter[int] = Counter()
        self._under_title: dict[int, list[int]] = {}
        self.match = lru_cache(4096)(self._match)
        self.rarities = lru_cache(4096)(self._rarities)
        self.line = lru_cache(4096)(self._line)

    def add(self, passage: int, article: int, terms: list[str], title: int | None) -> None:
        self.article_of[passage] = article
        self.terms[passage] = terms
        self.article_lengths[article] += len(terms)
        if title is not None:
            self._under_title.setdefault(title, []).append(passage)
        of = self.of
        for term in terms:
            of[term].append(passage)

    def occurrences(self, form: str) -> list[int]:
        """The passage of each occurrence of a term, or of a phrase of terms."""
        if " " not in form:
            return self.of.get(form, [])
        first, *rest = sorted((self.of.get(term, []) for term in form.split()), key=len)
        return [passage for passage in set(first).intersection(*rest) if f" {form} " in self.line(passage)]

    def rarity(self, term: str) -> float:
        return self._sample.rarities(((term, 1),))[0]

    @cached_property
    def spellings(self) -> Spellings:
        """May hold terms that are gone, since it only grows from one index to the next."""
        spellings = _spellings.setdefault(self.grammar, Spellings(()))
        spellings.add(filter(str.isalpha, self.of))
        return spellings

    def _match(self, word: Word) -> Match:
        forms = word.forms
        passages: dict[int, float] = {}
        articles: dict[int, float] = {}
        worths: dict[str, float] = {}
        rarity = 0.0
        rarities = [word.telling * one for one in self._sample.rarities(forms or (("", 1),))]
        for (trust, names), rareness in zip(_by_trust(forms), rarities, strict=False):
            counts, totals = self._count(names)
            if not counts:
                continue
            rarity = rarity or rareness
            worths = {max(name.split(), key=len): trust * rareness for name in names} | worths
            for title in self._under_title.keys() & counts:
                counts.update(self._under_title[title])
            _keep_best(passages, counts, trust * rareness, self._passage_damping)
            _keep_best(articles, totals, trust * rareness, self._article_damping)
        return Match(word.telling, rarity or rarities[0], worths, passages, articles)

    def _rarities(self, forms: Forms) -> list[float]:
        """One for each level of trust. A looser form is no rarer than all the closer ones together."""
        passages: set[int] = set()
        rarities = []
        for _, names in _by_trust(forms):
            passages.update(*map(self.occurrences, names))
            articles = set(map(self.article_of.__getitem__, passages))
            # Articles alone would say nothing of a desk with one long handbook.
            rarities.append(
                0.6 * idf(len(passages), len(self.terms) + _UNSEEN)
                + 0.4 * idf(len(articles), len(self.article_lengths) + _UNSEEN)
            )
        return rarities

    def _count(self, names: list[str]) -> tuple[Counter[int], Counter[int]]:
        found = list(chain.from_iterable(map(self.occurrences, names)))
        return Counter(found), Counter(map(self.article_of.__getitem__, found))

    def _line(self, passage: int) -> str:
        return as_line(self.terms.get(passage, []))

    @cached_property
    def _passage_damping(self) -> dict[int, float]:
        return {p: 1.4 * (0.3 + 0.7 * len(terms) / _USUAL_PASSAGE) for p, terms in self.terms.items()}

    @cached_property
    def _article_damping(self) -> dict[int, float]:
        usual = self.article_lengths.total() / len(self.article_lengths) or 1
        return {a: 2 * (0.4 + 0.6 * length / usual) for a, length in self.article_lengths.items()}


def as_line(terms: list[str]) -> str:
    """Terms in a form that `in` can search for a whole term or phrase."""
    return f" {' '.join(terms)} "


def idf(holding: float, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


def _keep_best(
    best: dict[int, float], counts: dict[int, int], worth: float, damping: dict[int, float]
) -> None:
    for key, count in counts.items():
        value = 2 * worth * count / (count + damping[key])
        if value > best.get(key, 0):
            best[key] = value


def _by_trust(forms: Forms) -> list[tuple[float, list[str]]]:
    """Forms that are trusted alike count as one term, or a common word's rarest translation would win."""
    return [(trust, [name for name, _ in alike]) for trust, alike in groupby(forms, itemgetter(1))]
