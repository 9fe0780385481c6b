"""What search hands back."""

from collections import UserList
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from shared.search.index import Index, Result

_SUGGESTIONS = 3
_SUGGESTION_CHARACTERS = 90

# Mizo takes more tokens to the character than English's quarter, so this errs on the safe side.
CHARACTERS_A_TOKEN = 3.5


@dataclass(frozen=True)
class Quote:
    """An article's own words, as a member is shown them."""

    text: str  # Markdown.
    result: Result
    heading: str = ""
    line: str = ""  # The line that matches the question, as plain text.
    passage_ids: tuple[int, ...] = ()
    continues: bool = False  # Its list or table goes on.
    dated: str = ""  # The year of a source that is old.


class Quotes(UserList[Quote]):
    """Cut when they are first read, since a turn in which a model writes seldom shows any."""

    def __init__(self, quotes: Iterable[Quote]) -> None:
        self._uncut = quotes

    @cached_property
    def data(self) -> list[Quote]:  # type: ignore[override]
        return list(self._uncut)


@dataclass(frozen=True)
class Found:
    confidence: float = 0  # The probability that some article covers the question.
    results: list[Result] = field(default_factory=list)  # The likeliest articles.
    on_topic: bool = False  # False when the question has nothing to do with this desk.
    answer: Sequence[Quote] = field(default_factory=list)  # When sure: one for each question that was asked.
    choices: Sequence[Quote] = field(default_factory=list)  # The nearest passages, if any are near.
    # For each question that was asked, every passage in order, for `for_prompt`.
    rankings: list[tuple[Index, list[int]]] = field(default_factory=list, repr=False, compare=False)

    @property
    def answerable(self) -> bool:
        return self.confidence >= 0.5 or bool(self.answer)


def suggestions(found: Found, language: str, cited_ids: Collection[str]) -> list[str]:
    """Titles of the nearest other articles. Search always answers a question that is a title."""
    cited = {result.title for result in found.results if result.id in cited_ids}
    titles = (
        result.title
        for result in found.results
        if result.language == language
        and result.title not in cited
        and not result.other_region
        and len(result.title) <= _SUGGESTION_CHARACTERS
    )
    return list(dict.fromkeys(titles))[:_SUGGESTIONS]
