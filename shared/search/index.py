"""Articles held in the process, ready to be matched."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from shared.database import Row
from shared.desk import Desk
from shared.knowledge.passage import Passage
from shared.knowledge.words import grammar, words_in
from shared.search.forms import Reader
from shared.search.results import Result
from shared.search.shelf import Shelf

SECTION_CHARACTERS = 2000
_SHOWN = ("id", "title", "language", "category", "url", "region", "details", "valid_from", "sample")


@dataclass(frozen=True, slots=True)
class Text:
    """One language's text of an article, and the numbers of its passages in reading order."""

    row: Row
    passages: list[int]


class Index:
    """Passages and articles are known by their place in these lists. An article is an id, in all its languages."""

    def __init__(self, desk: Desk, rows: Iterable[Row]) -> None:
        self.desk = desk
        self.articles: list[dict[str, Text]] = []
        self.passages: list[Passage] = []
        self.passage_ids: list[int] = []
        self.positions: list[int] = []
        self.article_of: list[int] = []
        self.shelves: dict[str, Shelf] = {}
        self._readers: dict[tuple[str, str], Reader] = {}
        numbers: dict[str, int] = {}
        for row in rows:
            article = numbers.setdefault(row["id"], len(numbers))
            if article == len(self.articles):
                self.articles.append({})
            self.articles[article][row["language"]] = Text(
                row, self._shelve(article, row, row.pop("passages"))
            )

    def readers(self, language: str) -> list[Reader]:
        for name, shelf in self.shelves.items():
            if (language, name) not in self._readers:
                self._readers[language, name] = Reader(self.desk, grammar(self.desk, language), shelf)
        return [self._readers[language, name] for name in self.shelves]

    def language_of(self, text: str, stated: str) -> str:
        """People answer in English in a Mizo conversation, and the reverse. Its small words tell."""
        words = words_in(text)

        def small_words(language: str) -> float:
            return sum(map(grammar(self.desk, language).stop_words.__contains__, words)) + 1.5 * (
                language == stated
            )

        return max((stated, *self.desk.languages), key=small_words)

    def result(self, text: Text, best: Sequence[int], *, other_region: bool) -> Result:
        """`best` holds the text's passages that are worth reading, best first."""
        taken: set[int] = set()
        sections = []
        for passage in best:
            if passage not in taken and len(sections) < 2:
                section = self._around(text, passage, taken)
                taken.update(section)
                sections.append(self.joined(section))
        shown = {field: text.row[field] for field in _SHOWN}
        return Result(
            **shown, other_region=other_region, text=self.passages[best[0]].readable, sections=tuple(sections)
        )

    def joined(self, passages: Sequence[int]) -> str:
        """Neighbouring passages as one text, under their heading."""
        first = self.passages[passages[0]]
        text = first.table_header + "".join(self.passages[passage].text for passage in passages)
        if first.heading and not first.text.lstrip().startswith("#"):
            text = f"## {first.heading}\n\n{text}"
        return text.strip()

    def _around(self, text: Text, passage: int, taken: set[int]) -> range:
        start = end = passage
        size = len(self.passages[passage].text)
        growing = True
        while growing:
            growing = False
            for edge, step in ((end, 1), (start, -1)):
                other = edge + step
                if (
                    text.passages[0] <= other <= text.passages[-1]
                    and other not in taken
                    and self.positions[other] == self.positions[edge] + step
                    and size + len(self.passages[other].text) <= SECTION_CHARACTERS
                ):
                    size += len(self.passages[other].text)
                    start, end, growing = min(start, other), max(end, other), True
        return range(start, end + 1)

    def _shelve(self, article: int, row: Row, passages: list[list[Any]]) -> list[int]:
        language = row["language"]
        if language not in self.shelves:
            self.shelves[language] = Shelf(grammar(self.desk, language))
        shelf = self.shelves[language]
        body, title = [], None
        for id, kind, position, heading, table_header, text in passages:
            number = len(self.passages)
            self.passages.append(Passage(text, heading, table_header, kind))
            self.passage_ids.append(id)
            self.positions.append(position)
            self.article_of.append(article)
            if kind == "title":
                title, text = number, " ".join([text, *row["tags"]])
            elif kind == "text":
                body.append(number)
            terms = shelf.grammar.terms(f"{heading}\n{table_header}{text}")
            shelf.add(number, article, terms, title if kind == "text" else None)
        return body
