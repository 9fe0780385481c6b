"""What search hands back."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

_SUGGESTIONS = 3
_SUGGESTION_CHARACTERS = 90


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
    sections: tuple[str, ...]  # What surrounds the one or two best passages, best first.


@dataclass(frozen=True)
class Found:
    answerable: bool
    confidence: float
    results: list[Result]
    on_topic: bool = True  # False when the question has nothing to do with this desk.
    # For quoting: how well each of the first result's passages matched, and the worth of each term.
    evidence: "Evidence | None" = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Evidence:
    pass


def suggestions(found: Found, language: str, cited_ids: Collection[str]) -> list[str]:
    """Titles of the nearest other articles, which search is sure to find again."""
    titles = (
        result.title
        for result in found.results
        if result.language == language
        and result.id not in cited_ids
        and not result.other_region
        and len(result.title) <= _SUGGESTION_CHARACTERS
    )
    cited = {result.title for result in found.results if result.id in cited_ids}
    return [title for title in dict.fromkeys(titles) if title not in cited][:_SUGGESTIONS]
