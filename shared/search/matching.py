"""How far each passage and article matches a question's words and meaning. Cheap enough for all of them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest

from shared.search.index import Index, Text
from shared.search.reading import Question, Reading
from shared.search.shelf import Match, Shelf

# Added to the worth of a question's words, so that matching one common word is never matching it all.
PADDING = 4.0

Values = dict[int, float]


class Overlap:
    """One text against one shelf. A value of about 1 means that all its words are there."""

    def __init__(self, index: Index, reading: Reading) -> None:
        self.shelf: Shelf = index.shelves[reading.shelf]
        self.words = reading.words
        self.matches: list[Match] = [self.shelf.match(word) for word in reading.meant]
        self.total = sum(match.rarity for match in self.matches) + PADDING
        self.passages = _shares((match.passages for match in self.matches), self.total)
        self.articles = _shares((match.articles for match in self.matches), self.total)

    @property
    def unknown(self) -> float:
        """The share of the telling words that are in no article at all."""
        absent = sum((match.telling * (1 - match.at_best / match.rarity)) ** 2 for match in self.matches)
        return absent / (0.3 + sum(match.telling**2 for match in self.matches))


@dataclass(frozen=True)
class Meaning:
    """Cosines on a scale where 0 is an unrelated text and 1 a usual answer, whatever the model."""

    passages: Values
    usual: float  # Over the whole knowledge base.
    understood: bool  # False when the model read a word-for-word translation, or could not make sense of it.


class Matching:
    def __init__(self, index: Index, question: Question, meaning: Meaning | None) -> None:
        self.index = index
        self.question = question
        self.message = [Overlap(index, reading) for reading in question.message]
        self.earlier = [[Overlap(index, reading) for reading in readings] for readings in question.earlier]
        self.words = {place: value for overlap in self.message for place, value in overlap.passages.items()}
        # Until backfill reaches a passage, comparing by meaning would only hide it.
        likeliest = max(self.words, key=self.words.__getitem__, default=None)
        if meaning and (
            not meaning.passages or (likeliest is not None and likeliest not in meaning.passages)
        ):
            meaning = None
        self.meaning = meaning
        self.closeness = meaning.passages if meaning else {}
        self.subject = _shares((overlap.passages for text in self.earlier for overlap in text), 1)
        # A linked phrasing with no subject of its own, such as "what is it", must not capture follow-ups.
        leans = bool(self.earlier) and not any(overlap.matches for overlap in self.message)
        self.named = {
            index.article_of[place]
            for place in index.labels.get(tuple(question.words), ())
            if question.words and not (leans and index.passages[place].kind == "phrasing")
        }
        self._meaning_weight = 0.7 if meaning and meaning.understood else 0.2

    def passage(self, place: int) -> float:
        """A rough score, good for choosing which passages deserve a closer look."""
        meaning = self._meaning_weight * self.closeness.get(place, 0)
        return self.words.get(place, 0) + meaning + 0.1 * self.subject.get(place, 0)

    def worth_reading(self, text: Text) -> list[int]:
        """A text's best passages, best first. In doubt, its opening."""
        scores = {place: self.passage(place) for place in text.body}
        scores[text.body[0]] *= 1.15
        best = nlargest(4, scores, key=scores.__getitem__)
        return best[:1] + [place for place in best[1:] if scores[place] > 0.6 * scores[best[0]]]

    def shortlist(self, articles: Iterable[int], size: int) -> list[int]:
        """The likeliest articles: most by the message alone, and some by the conversation too."""
        alone = self._best_passages(self.words)
        for article, value in self._best_passages(self.closeness).items():
            alone[article] += self._meaning_weight * value
        for article, value in _best(overlap.articles for overlap in self.message).items():
            alone[article] += value
        alone |= dict.fromkeys(self.named, math.inf)
        ranked = sorted(articles, key=alone.__getitem__, reverse=True)
        if not self.subject:
            return ranked[:size]
        subject = self._best_passages(self.subject)
        first, rest = ranked[: size * 2 // 3], ranked[size * 2 // 3 :]
        return (first + sorted(rest, key=lambda article: -alone[article] - subject[article]))[:size]

    def _best_passages(self, values: Values) -> Values:
        best: Values = defaultdict(float)
        article_of = self.index.article_of
        for place, value in values.items():
            if value > best[article_of[place]]:
                best[article_of[place]] = value
        return best


def _best(tables: Iterable[Values]) -> Values:
    best: Values = {}
    for values in tables:
        best |= {key: value for key, value in values.items() if value > best.get(key, 0)}
    return best


def _shares(addends: Iterable[Values], total: float) -> Values:
    sums: Values = defaultdict(float)
    for values in addends:
        for key, value in values.items():
            sums[key] += value / total
    return sums
