"""The passages of one language, indexed by term."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from shared.knowledge.words import Grammar

K1 = 1.2
B = 0.6
K1A = 1.5
BA = 0.6
# Counted as if they existed and held no term, so that rarity means something on a very small desk.
UNSEEN = 20
MIX = 0.5
FUZZ = 0.5

Forms = tuple[tuple[str, float], ...]
"""Terms or phrases that stand for one word of a question, each with how far it is trusted."""


@dataclass(frozen=True, slots=True)
class Match:
    """Where one word of a question occurs. Each value is BM25's, so at most a little over `rarity`."""

    rarity: float
    passages: dict[int, float]
    articles: dict[int, float]


class Shelf:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.postings: dict[str, list[int]] = defaultdict(list)
        self.article_of: dict[int, int] = {}
        self.terms: dict[int, list[str]] = {}
        self.titles: dict[int, list[int]] = {}  # A title's passage, and the passages of its text.
        self._article_lengths: Counter[int] = Counter()
        self.match = lru_cache(4096)(self._match)
        self.near = lru_cache(4096)(self._near)

    def add(self, passage: int, article: int, terms: list[str], title: int | None) -> None:
        self.article_of[passage] = article
        self.terms[passage] = terms
        self._article_lengths[article] += len(terms)
        if title is not None:
            self.titles.setdefault(title, []).append(passage)
        postings = self.postings
        for term in terms:
            postings[term].append(passage)

    def occurrences(self, form: str) -> list[int]:
        """The passage of each occurrence of a term, or of a phrase of terms."""
        if " " not in form:
            return self.postings.get(form, [])
        first, *rest = sorted((self.postings.get(term, []) for term in form.split()), key=len)
        phrase = f" {form} "
        return [p for p in set(first).intersection(*rest) if phrase in f" {' '.join(self.terms[p])} "]

    def resembling(self, term: str) -> Iterable[tuple[str, float]]:
        grams = _trigrams(term)
        shared: Counter[str] = Counter()
        for gram in grams:
            shared.update(self._by_trigram.get(gram, ()))
        for other, count in shared.most_common(20):
            likeness = 2 * count / (len(grams) + len(other))
            if likeness >= FUZZ:
                yield other, likeness

    def rarity(self, passages: int, articles: int) -> float:
        return MIX * _idf(passages, len(self.terms)) + (1 - MIX) * _idf(articles, len(self._article_lengths))

    def _match(self, forms: Forms) -> Match:
        passages: dict[int, float] = {}
        articles: dict[int, float] = {}
        rarity = 0.0
        for form, trust in forms:
            counts = Counter(self.occurrences(form))
            totals: dict[int, int] = defaultdict(int)
            for passage, count in counts.items():
                totals[self.article_of[passage]] += count
            # A looser form is no rarer than all the closer ones together.
            worth = self.rarity(len(passages.keys() | counts), len(articles.keys() | totals))
            rarity = rarity or worth
            worth *= trust
            for title in self.titles.keys() & counts:
                counts.update(self.titles[title])
            _keep_best(passages, counts, worth, self._passage_damping)
            _keep_best(articles, totals, worth, self._article_damping)
        return Match(rarity or self.rarity(0, 0), passages, articles)

    def _near(self, first: Forms, second: Forms, window: int) -> Match:
        one = {term for form, trust in first for term in form.split()}
        other = {term for form, trust in second for term in form.split()}
        counts = {}
        for passage in self.match(first).passages.keys() & self.match(second).passages.keys():
            terms = self.terms[passage]
            places = [n for n, term in enumerate(terms) if term in one]
            if window > 0:
                count = sum(not other.isdisjoint(terms[n + 1 : n + 1 + window]) for n in places)
            else:
                count = sum(
                    not other.isdisjoint(terms[max(0, n + window) : n] + terms[n + 1 : n + 1 - window])
                    for n in places
                )
            if count:
                counts[passage] = count
        totals: dict[int, int] = defaultdict(int)
        for passage, count in counts.items():
            totals[self.article_of[passage]] += count
        rarity = self.rarity(len(counts), len(totals))
        worth = rarity * first[0][1] * second[0][1] if counts else 0
        match = Match(rarity, {}, {})
        _keep_best(match.passages, counts, worth, self._passage_damping)
        _keep_best(match.articles, totals, worth, self._article_damping)
        return match

    @cached_property
    def _passage_damping(self) -> dict[int, float]:
        return {p: K1 * (1 - B + B * len(terms) / 80) for p, terms in self.terms.items()}

    @cached_property
    def _article_damping(self) -> dict[int, float]:
        usual = self._article_lengths.total() / len(self._article_lengths) or 1
        return {a: K1A * (1 - BA + BA * length / usual) for a, length in self._article_lengths.items()}

    @cached_property
    def _by_trigram(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for term in self.postings:
            if term.isalpha():
                for gram in _trigrams(term):
                    table[gram].append(term)
        return table


def _keep_best(
    best: dict[int, float], counts: dict[int, int], worth: float, damping: dict[int, float]
) -> None:
    for key, count in counts.items():
        value = 2 * worth * count / (count + damping[key])
        if value > best.get(key, 0):
            best[key] = value


def _idf(holding: float, total: int) -> float:
    return math.log(1 + (total + UNSEEN - holding + 0.5) / (holding + 0.5))


def _trigrams(term: str) -> list[str]:
    padded = f" {term} "
    return [padded[n : n + 3] for n in range(len(term))]
