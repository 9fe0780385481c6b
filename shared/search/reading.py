"""A question read against each shelf: the first step of a search, before any passage is looked at."""

from dataclasses import dataclass
from functools import cache

from shared.knowledge.words import Grammar, grammar, words_in
from shared.search.forms import Reader
from shared.search.index import Index
from shared.search.query import Query, written_in
from shared.search.shelf import Word

_MOST_WORDS = 100  # Of a message. More would slow a search without sharpening it.


@dataclass(frozen=True, slots=True)
class Reading:
    shelf: str  # Its language.
    words: list[str]
    meant: list[Word]  # Those that carry meaning.


@dataclass(frozen=True, slots=True)
class Question:
    grammar: Grammar
    words: list[str]
    message: list[Reading]
    earlier: list[list[Reading]]
    mistyped: bool  # Badly enough to mislead an embedding model.

    @property
    def refers(self) -> bool:
        return not self.grammar.referring_words.isdisjoint(self.words)


class Readers:
    def __init__(self, index: Index, *, whole: bool) -> None:
        self._index = index
        self._reader = cache(
            lambda source, shelf: Reader(index.desk, source, index.shelves[shelf], whole=whole)
        )

    def read(self, query: Query) -> Question:
        words = words_in(query.message)
        del words[_MOST_WORDS // 2 : -_MOST_WORDS // 2]  # The question is at one end or the other.
        desk = self._index.desk
        own = grammar(desk, written_in(desk, query.message, query.language))
        earlier = [self._skim(words_in(text), written_in(desk, text, own.language)) for text in query.earlier]
        # Small words are all that such a message has, unless it leans on an earlier turn.
        stop_words = frozenset() if own.stop_words.issuperset(words) and not earlier else own.stop_words
        message = [
            Reading(shelf, words, self._reader(own.language, shelf).read(words, stop_words))
            for shelf in self._index.shelves
        ]
        meant = set(words) - stop_words
        slips = 0
        if own.language in self._index.shelves:
            slips = sum(map(bool, map(self._reader(own.language, own.language).corrections, meant)))
        return Question(own, words, message, earlier, mistyped=3 * slips >= max(len(meant), 1))

    def _skim(self, words: list[str], language: str) -> list[Reading]:
        shelves = self._index.shelves
        translated = language in shelves and len(shelves[language].article_lengths) == len(
            self._index.articles
        )
        return [
            Reading(shelf, words, self._reader(language, shelf).skim(words))
            for shelf in ([language] if translated else shelves)
        ]
