"""Articles held in the process, ready to be matched."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property, lru_cache
from itertools import chain

from shared.core.database import Row
from shared.core.desk import Desk
from shared.knowledge.passage import Kind, Passage, place_of, plain
from shared.members.scope import Scope
from shared.search.postings import Postings
from shared.text.grammar import Grammar, grammar

_TAGGED_NOUN = re.compile(r"\b([A-Z][A-Za-z]{2,})[ -][A-HJ-Z\d]\b(?!['’])")
_SHOWN = ("id", "title", "language", "category", "url", "region", "details", "valid_from", "sample")


@dataclass(frozen=True)
class Result:
    id: str
    title: str
    language: str
    category: str | None
    url: str | None
    region: str | None
    details: dict[str, str]
    valid_from: date | None
    sample: bool
    other_region: bool
    text: str  # The best passage.
    sections: tuple[str, ...]  # The parts of the article that a model is given.


@dataclass(frozen=True, slots=True, eq=False)
class IndexedText:
    """One language's text of an article."""

    row: Row
    article: int
    language: str
    body: list[int] = field(default_factory=list)  # In reading order.
    labels: list[int] = field(default_factory=list)  # Its title, then its phrasings.

    @property
    def title(self) -> str:
        return str(self.row["title"])

    @property
    def region(self) -> str | None:
        region: str | None = self.row["region"]
        return region


class Index:
    """Passages and articles are known by their place in these lists. An article is an id, in any language."""

    def __init__(self, desk: Desk, rows: Iterable[Row], sample: "Index | None" = None) -> None:
        self.desk = desk
        self.articles: list[dict[str, IndexedText]] = []
        self.passages: list[Passage] = []
        self.plain: list[str] = []
        self.ids: list[int] = []  # Each passage's id in the database.
        self.positions: list[int] = []
        self.text_of: list[IndexedText] = []
        self._words: list[list[str]] = []
        self.postings: dict[str, Postings] = {
            language: Postings(postings.grammar, postings)
            for language, postings in (sample.postings if sample else {}).items()
        }
        self._chosen: dict[int, str] = {}
        self.target = lru_cache(4096)(self._target)
        self.heading = cache(self._heading)
        places: dict[str, int] = {}
        for row in rows:
            article = places.setdefault(row["id"], len(places))
            if article == len(self.articles):
                self.articles.append({})
            self.articles[article][row["language"]] = self._add(article, row)
        self.place_of = {id: place for place, id in enumerate(self.ids)}

    @cached_property
    def labels(self) -> dict[tuple[str, ...], list[int]]:
        """The places of titles and phrasings, by their words."""
        table = defaultdict(list)
        for place, passage in enumerate(self.passages):
            if passage.kind != "text":
                table[_label(self.postings[self.text_of[place].language].grammar, passage.text)].append(place)
        return table

    @cached_property
    def vocabulary(self) -> Counter[str]:
        return Counter(chain.from_iterable(self._words))

    @cached_property
    def tagged_nouns(self) -> frozenset[str]:
        text = "\n".join([*self.plain, *{passage.heading for passage in self.passages}])
        return frozenset(map(str.lower, _TAGGED_NOUN.findall(text)))

    @cached_property
    def taught(self) -> list[IndexedText]:
        """The texts that have phrasings."""
        return [text for texts in self.articles for text in texts.values() if len(text.labels) > 1]

    def in_language(self, language: str) -> Postings:
        if language not in self.postings:
            self.postings[language] = Postings(grammar(self.desk, language))
        return self.postings[language]

    def _heading(self, place: int) -> str:
        """The nearest heading above a passage, unless it only repeats the title."""
        heading = plain(self.passages[place].heading.rpartition("›")[2])
        return "" if heading.casefold() == self.text_of[place].title.casefold() else heading

    def beside(self, place: int, step: int) -> int | None:
        """The passage just before or after this one, if it is held here."""
        other, body = place + step, self.text_of[place].body
        if body[0] <= other <= body[-1] and self.positions[other] == self.positions[place] + step:
            return other
        return None

    def counterpart(self, place: int, language: str) -> int | None:
        """The same passage in a translation, when the two texts are cut alike."""
        text = self.text_of[place]
        other = self.articles[text.article].get(language)
        if other is None or other.row["size"] != text.row["size"]:
            return None
        guess = other.body[0] + self.positions[place] - self.positions[other.body[0]]
        held = other.body[0] <= guess <= other.body[-1] and self.positions[guess] == self.positions[place]
        return guess if held else None

    def result(self, best: int, scope: Scope, sections: Sequence[str] = ()) -> Result:
        row = self.text_of[best].row
        return Result(
            **{name: row[name] for name in _SHOWN},
            other_region=scope.is_elsewhere(row["region"]),
            text=self.passages[best].readable,
            sections=tuple(sections),
        )

    def runs(self, places: Iterable[int]) -> list[list[int]]:
        """One text's passages in reading order, with neighbours together."""
        runs: list[list[int]] = []
        for place in sorted(places):
            if runs and self.beside(runs[-1][-1], 1) == place:
                runs[-1].append(place)
            else:
                runs.append([place])
        return runs

    def joined(self, places: Sequence[int]) -> str:
        """Neighbouring passages as one text, under their heading."""
        first = self.passages[places[0]]
        text = first.table_header + "".join(self.passages[place].text for place in places)
        if first.heading and not first.text.lstrip().startswith("#"):
            text = f"## {first.heading}\n\n{text}"
        return text.strip()

    def _target(self, phrasing: int) -> int | None:
        """The passage that an admin chose for a phrasing. After an edit, the one that is most like it."""
        if phrasing not in self._chosen:
            return None
        body = self.text_of[phrasing].body
        found = place_of(self._chosen[phrasing], (self.passages[place].readable for place in body))
        return None if found is None else body[found]

    def _add(self, article: int, row: Row) -> IndexedText:
        text, title = IndexedText(row, article, row["language"]), None
        postings = self.in_language(text.language)
        rows = row.pop("passages")
        for id, kind, position, heading, table_header, content, leads_to, questions, matchable in rows:
            place = len(self.passages)
            about = " ".join([*row["tags"], row["category"] or ""]) if kind == "title" else questions or ""
            passage, seen, words, terms = _analysed(
                postings.grammar, kind, heading, table_header, content, about
            )
            self.passages.append(passage)
            self.plain.append(seen)
            self.ids.append(id)
            self.positions.append(position)
            self.text_of.append(text)
            (text.body if kind == "text" else text.labels).append(place)
            if leads_to:
                self._chosen[place] = leads_to
            if kind == "title":
                title = place
            if matchable:
                self._words.append(words)
                postings.add(place, article, terms, title if kind == "text" else None)
        text.labels.sort(key=lambda label: self.passages[label].kind != "title")
        return text


# An edit changes few passages, so the index that replaces this one finds most of them here.
@lru_cache(8192)
def _analysed(
    grammar: Grammar, kind: Kind, heading: str, table_header: str, content: str, about: str
) -> tuple[Passage, str, list[str], list[str]]:
    """A passage, its plain text, its words and their terms. `about` holds further words to match it by."""
    seen = plain(table_header + content)
    text = f"{about}\n{seen}" if kind == "title" else f"{plain(heading)}\n{seen}\n{about}"
    words = list(map(sys.intern, grammar.words(text)))
    return (
        Passage(content, heading, table_header, kind),
        seen,
        words,
        list(map(sys.intern, grammar.terms_of(words))),
    )


@lru_cache(8192)
def _label(grammar: Grammar, text: str) -> tuple[str, ...]:
    return tuple(grammar.words(text))
