"""The first stage: every passage gets a rough score from words and meaning, and the best go on."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import repeat

from shared.search import dates
from shared.search.index import Index, IndexedText
from shared.search.postings import Match, Postings
from shared.search.question import Expanded, ParsedQuestion

# Added to the total weight of a question's words, so that one common word is never a full match.
PADDING = 4.0
_PASSAGES = 32
_ARTICLES = 12
_IN_CONTEXT = 8
_PHRASING = 0.85  # Two questions are nearer to each other than either is to its answer.

Values = dict[int, float]


class Overlap:
    """BM25 of one text against the passages of one language. About 1 means that all its words are there."""

    def __init__(self, index: Index, text: Expanded) -> None:
        self.postings: Postings = index.postings[text.language]
        self.language = text.language
        self.words = text.words
        self.matches: list[Match] = [self.postings.match(word) for word in text.meant]
        self.total = sum(match.rarity for match in self.matches) + PADDING
        share = [1 / self.total] * len(self.matches)
        self.passages = _sums([match.passages for match in self.matches], share)
        self.articles = _sums([match.articles for match in self.matches], share)

    @property
    def unknown(self) -> float:
        """The share of the question's specific words that are in no article at all."""
        absent = sum((match.telling * (1 - match.at_best / match.rarity)) ** 2 for match in self.matches)
        return absent / (0.3 + sum(match.telling**2 for match in self.matches))


@dataclass(frozen=True)
class Meaning:
    """Cosines on a scale where 0 is an unrelated text and 1 a usual answer, whatever the model."""

    passages: Values
    in_context: Values  # Cosines for the question together with the previous one.
    usual: float  # Over the whole knowledge base.
    understood: bool  # False when the model read a word-for-word translation.


class Matches:
    """How far every passage matches one question."""

    def __init__(
        self, index: Index, question: ParsedQuestion, meaning: Meaning | None, taught: dict[str, float]
    ) -> None:
        self.index = index
        self.question = question
        self.taught = taught  # Likeness to each article's phrasings, by id.
        self.message = {text.language: Overlap(index, text) for text in question.message}
        self.earlier = [{text.language: Overlap(index, text) for text in turn} for turn in question.earlier]
        self.words = Values()
        for overlap in self.message.values():
            self.words |= overlap.passages
        # Until backfill reaches a passage, comparing by meaning would only hide it.
        likeliest = max(self.words, key=self.words.__getitem__, default=None)
        if meaning and (
            not meaning.passages or (likeliest is not None and likeliest not in meaning.passages)
        ):
            meaning = None
        self.meaning = meaning
        self.closeness = meaning.passages if meaning else {}
        self._meaning_weight = 0.8 if meaning and meaning.understood else 0.2
        for text in index.taught:
            self._credit_phrasings(text)
        self.in_context = meaning.in_context if meaning else {}
        self.subject = _sums([one.passages for turn in self.earlier for one in turn.values()], repeat(1))
        # A linked phrasing with no subject of its own, such as "what is it", must not capture follow-ups.
        leans = bool(self.earlier) and not self.word_count
        self.named = [
            place
            for place in index.labels.get(tuple(question.words), ())
            if question.words and not (leans and index.passages[place].kind == "phrasing")
        ]

    @property
    def word_count(self) -> int:
        return max((len(overlap.matches) for overlap in self.message.values()), default=0)

    @cached_property
    def rough(self) -> Values:
        """Of each passage that may be shown for this question, by the message alone."""
        score, scores = self.score, Values()
        for article, texts in enumerate(self.index.articles):
            whole = 0.4 * max([self.message[language].articles.get(article, 0) for language in texts])
            label = 0.25 * max([score(label) for text in texts.values() for label in text.labels], default=0)
            for text in self._to_search(texts):
                for place in text.body:
                    scores[place] = score(place) + whole + label
                scores[text.body[0]] += 0.05
        return scores

    def score(self, place: int) -> float:
        return self.words.get(place, 0) + self._meaning_weight * self.closeness.get(place, 0)

    def _credit_phrasings(self, text: IndexedText) -> None:
        """A passage is as near as the phrasings that lead to it. With none chosen, they lead to the best."""
        best, led = max(text.body, key=self.score), defaultdict(list)
        for phrasing in text.labels[1:]:
            target = self.index.target(phrasing)
            led[best if target is None else target].append(phrasing)
        for place, phrasings in led.items():
            for values in (self.words, self.closeness):
                if values:
                    nearest = max(values.get(phrasing, 0) for phrasing in phrasings)
                    values[place] = max(values.get(place, 0), _PHRASING * nearest)

    def best_first(self, articles: Collection[int]) -> list[int]:
        """All passages of these articles. The conversation counts a little."""
        text_of = self.index.text_of
        places = [place for place in self.rough if text_of[place].article in articles]
        return _ordered(places, _sums([self.rough, self.subject], [1, 0.05]))

    def candidates(self, ordered: list[int]) -> list[int]:
        """The best passages, the best of each likely article, and the best if this is a follow-up."""
        text_of = self.index.text_of
        chosen = ordered[:_PASSAGES] + self._one_each(ordered, _ARTICLES)
        if self.subject:
            following = _ordered(ordered, _sums([self.rough, self.subject, self.in_context], [1, 0.7, 1]))
            chosen += following[:_IN_CONTEXT] + self._one_each(following, _ARTICLES // 2)
            chosen += self._one_each(_ordered(ordered, self.subject), 3)
        for label in self.named:
            own = [place for place in ordered if text_of[place] is text_of[label]]
            chosen += [
                place for place in own if place in (own[0], text_of[label].body[0], self.index.target(label))
            ]
        return list(dict.fromkeys(chosen))

    def shown(self, place: int, language: str) -> int:
        """The passage in the reader's language, unless only another text says it."""
        text = self.index.text_of[place]
        wanted = self.index.articles[text.article].get(language)
        if wanted is None or wanted is text:
            return place
        if (counterpart := self.index.counterpart(place, language)) is not None:
            return counterpart
        best = max(wanted.body, key=lambda other: self.words.get(other, 0))
        says_it = 2 * self.words.get(best, 0) + 0.25 >= self.words.get(place, 0)
        return best if says_it or language == "en" else place

    def day_of(self, place: int) -> date | None:
        """The first of the days asked about on which the passage says that something is on."""
        text = self.index.text_of[place]
        calendar = dates.calendar(self.index.desk, text.language)
        return calendar.first_of(self.question.constraints.days, text.title, self.index.plain[place])

    def _one_each(self, ordered: list[int], count: int) -> list[int]:
        best: dict[int, int] = {}
        for place in ordered:
            best.setdefault(self.index.text_of[place].article, place)
            if len(best) == count:
                break
        return list(best.values())

    def _to_search(self, texts: dict[str, IndexedText]) -> Iterable[IndexedText]:
        """An English question is never answered from a translation. Others are often half English."""
        english = self.question.grammar.language == "en" and "en" in texts
        return [texts["en"]] if english else texts.values()


def _sums(addends: Iterable[Values], weights: Iterable[float]) -> Values:
    """Any other key gives 0."""
    sums: Values = defaultdict(float)
    for values, weight in zip(addends, weights, strict=False):
        if weight == 1 and not sums:
            sums.update(values)
            continue
        for key, value in values.items():
            sums[key] += weight * value
    return sums


def _ordered(places: list[int], scores: Values) -> list[int]:
    return sorted(places, key=scores.__getitem__, reverse=True)
