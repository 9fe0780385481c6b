"""Whether a question's words stand together in a text, as the question put them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress, count, pairwise, repeat
from operator import contains

from shared.search.candidates import PADDING, Overlap
from shared.search.postings import as_line, idf
from shared.text.grammar import Grammar


@lru_cache(4096)
def line_of(grammar: Grammar, label: str) -> str:
    return as_line(grammar.stems(grammar.words(label)))


def pairs(terms: list[str]) -> set[str]:
    return {f" {one} {other} " for one, other in pairwise(terms)}


def letter_runs(line: str) -> set[str]:
    return {line[start : start + 4] for start in range(len(line) - 3)}


def shares(pieces: Iterable[str], lines: Sequence[str]) -> list[float]:
    """The share of the pieces that each line holds. A piece that few lines hold counts for more."""
    held, total = [0.0] * len(lines), PADDING
    for piece in pieces:
        holders = list(compress(count(), map(contains, lines, repeat(piece))))
        worth = idf(len(holders), len(lines) + 5)
        total += worth
        for place in holders:
            held[place] += worth
    return [value / total for value in held]


class Proximity:
    """Finds the question's words, in any of their forms, in a run of terms."""

    def __init__(self, overlap: Overlap) -> None:
        self._overlap = overlap
        self._words: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for word, match in enumerate(overlap.matches):
            for term, worth in match.worth.items():
                self._words[term].append((word, worth))

    def together(self, terms: list[str]) -> tuple[float, float]:
        """The share of the words within a sentence's length, and the share that kept their neighbours."""
        places = compress(count(), map(self._words.__contains__, terms))
        hits = [(place, word, worth) for place in places for word, worth in self._words[terms[place]]]
        span = len(self._overlap.words) + 6
        most, neighbours = 0.0, dict[tuple[int, int], float]()
        for first, (start, word, worth) in enumerate(hits):
            window = {word: worth}
            for place, other, other_worth in hits[first + 1 : first + 30]:
                if place - start > span:
                    break
                if other_worth > window.get(other, 0):
                    window[other] = other_worth
                if 0 < place - start <= 3 and 0 < abs(word - other) <= 2:
                    pair = (word, other) if word < other else (other, word)
                    neighbours[pair] = max(neighbours.get(pair, 0), min(worth, other_worth))
            most = max(most, sum(window.values()))
        return most / self._overlap.total, sum(neighbours.values()) / self._overlap.total

    def held(self, terms: Iterable[str]) -> list[float]:
        """The worth of each of the question's words among these terms."""
        found = [0.0] * len(self._overlap.matches)
        for term in self._words.keys() & terms:
            for word, worth in self._words[term]:
                if worth > found[word]:
                    found[word] = worth
        return found

    def asked_for(self, label: str) -> float:
        """The share of a title's own words that the question holds."""
        postings = self._overlap.postings
        held, total = 0.0, PADDING / 2
        for term in set(label.split()) - postings.grammar.stop_terms:
            total += (rarity := postings.rarity(term))
            if term in self._words:
                held += min(rarity, max(worth for _, worth in self._words[term]))
        return held / total
