"""How like a question is to all of an article's phrasings together, letter by letter."""

import math
from collections import Counter, defaultdict

from shared.search.index import Index


class Profiles:
    """For each article with phrasings, the mean of their TF-IDF vectors over character n-grams."""

    def __init__(self, index: Index) -> None:
        taught = [
            (text.row["id"], _ngrams(index.postings[text.language].grammar.words(index.plain[place])))
            for texts in index.articles
            for text in list(texts.values())[:1]  # Every language's text has the same phrasings.
            if len(text.labels) > 1
            for place in text.labels
        ]
        counts = Counter(ngram for _, ngrams in taught for ngram in ngrams)
        # Smoothing keeps a desk's very first phrasings from looking common.
        self._unseen = math.log(len(taught) + 10) + 1
        self._idf = {ngram: self._unseen - math.log(count) for ngram, count in counts.items()}
        sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for id, ngrams in taught:
            for ngram, value in self._vector(ngrams).items():
                sums[id][ngram] += value
        self._holders: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for id, vector in sums.items():
            length = math.hypot(*vector.values())
            for ngram, value in vector.items():
                self._holders[ngram].append((id, value / length))

    def cosines(self, words: list[str]) -> dict[str, float]:
        """By article id."""
        found: dict[str, float] = defaultdict(float)
        if self._holders:
            for ngram, value in self._vector(_ngrams(words)).items():
                for id, weight in self._holders.get(ngram, ()):
                    found[id] += value * weight
        return found

    def _vector(self, ngrams: set[str]) -> dict[str, float]:
        values = {ngram: self._idf.get(ngram, self._unseen) for ngram in ngrams}
        length = math.hypot(*values.values())
        return {ngram: value / length for ngram, value in values.items()}


def _ngrams(words: list[str]) -> set[str]:
    line = f" {' '.join(words)} "
    return {line[start : start + size] for size in (3, 4, 5) for start in range(len(line) - size + 1)}
