"""Articles held in the process, ready to be matched."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from shared.database import Row
from shared.desk import Desk
from shared.knowledge.passage import Passage
from shared.knowledge.words import grammar, words_in
from shared.search.results import Result
from shared.search.shelf import Shelf

SECTION_CHARACTERS = 2000
_SHOWN = ("id", "title", "language", "category", "url", "region", "details", "valid_from", "sample")


@dataclass(frozen=True, slots=True)
class Text:
    """One language's text of an article."""

    row: Row
    body: list[int] = field(default_factory=list)  # In reading order.
    labels: list[int] = field(default_factory=list)  # Its title and phrasings.

    @property
    def region(self) -> str | None:
        region: str | None = self.row["region"]
        return region


class Index:
    """Passages and articles are known by their place in these lists. An article is an id, in any language."""

    def __init__(self, desk: Desk, rows: Iterable[Row], sample: "Index | None" = None) -> None:
        self.desk = desk
        self.articles: list[dict[str, Text]] = []
        self.passages: list[Passage] = []
        self.positions: list[int] = []
        self.article_of: list[int] = []
        self.place_of: dict[int, int] = {}  # By a passage's id in the database.
        self.shelves: dict[str, Shelf] = {
            language: Shelf(shelf.grammar, shelf)
            for language, shelf in (sample.shelves if sample else {}).items()
        }
        places: dict[str, int] = {}
        for row in rows:
            article = places.setdefault(row["id"], len(places))
            if article == len(self.articles):
                self.articles.append({})
            self.articles[article][row["language"]] = self._shelve(article, row)

    @cached_property
    def labels(self) -> dict[tuple[str, ...], list[int]]:
        """The places of titles and phrasings, by their words."""
        table = defaultdict(list)
        for place, passage in enumerate(self.passages):
            if passage.kind != "text":
                table[tuple(words_in(passage.text))].append(place)
        return table

    def shelf(self, language: str) -> Shelf:
        if language not in self.shelves:
            self.shelves[language] = Shelf(grammar(self.desk, language))
        return self.shelves[language]

    def result(self, text: Text, best: Sequence[int], *, other_region: bool) -> Result:
        """`best` holds the text's passages that are worth reading, best first."""
        sections: list[range] = []
        for passage in best:
            if len(sections) < 2 and not any(passage in section for section in sections):
                sections.append(self.around(text, passage, sections[0] if sections else range(0)))
        return Result(
            **{name: text.row[name] for name in _SHOWN},
            other_region=other_region,
            text=self.passages[best[0]].readable,
            sections=tuple(map(self.joined, sections)),
        )

    def joined(self, passages: Sequence[int]) -> str:
        """Neighbouring passages as one text, under their heading."""
        first = self.passages[passages[0]]
        text = first.table_header + "".join(self.passages[passage].text for passage in passages)
        if first.heading and not first.text.lstrip().startswith("#"):
            text = f"## {first.heading}\n\n{text}"
        return text.strip()

    def around(self, text: Text, passage: int, taken: range) -> range:
        """A passage and as many neighbours as fit a section, taken from each side in turn."""
        ends = {1: passage, -1: passage}
        room = SECTION_CHARACTERS - len(self.passages[passage].text)
        steps = [1, -1]
        while steps:
            step = steps.pop(0)
            other = ends[step] + step
            if (
                text.body[0] <= other <= text.body[-1]
                and other not in taken
                and self.positions[other] == self.positions[ends[step]] + step
                and len(self.passages[other].text) <= room
            ):
                room -= len(self.passages[other].text)
                ends[step] = other
                steps.append(step)
        return range(ends[-1], ends[1] + 1)

    def _shelve(self, article: int, row: Row) -> Text:
        shelf, text, title = self.shelf(row["language"]), Text(row), None
        for id, kind, position, heading, table_header, words, matchable in row.pop("passages"):
            place = self.place_of[id] = len(self.passages)
            self.passages.append(Passage(words, heading, table_header, kind))
            self.positions.append(position)
            self.article_of.append(article)
            (text.body if kind == "text" else text.labels).append(place)
            if kind == "title":
                title, words = place, " ".join([words, *row["tags"], row["category"] or ""])
            if matchable:
                terms = shelf.grammar.terms(f"{heading}\n{table_header}{words}")
                shelf.add(place, article, terms, title if kind == "text" else None)
        return text
