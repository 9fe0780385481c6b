"""Which of a desk's languages a text is in."""

from dataclasses import dataclass

from shared.desk import Desk
from shared.language.rules import Tables, once_per_desk
from shared.language.text import words

_ENOUGH_CHARACTERS = 2000
_SPELLING_WEIGHT = 0.3


@dataclass(frozen=True)
class _Signs:
    common: frozenset[str]
    spellings: tuple[str, ...]

    def score(self, found: list[str]) -> float:
        # Grammar words decide, because nouns are borrowed: "Membership fee engzat nge?" is Mizo.
        others = f"^{'$^'.join(word for word in found if word not in self.common)}$"
        spelt = sum(others.count(spelling) for spelling in self.spellings)
        return sum(word in self.common for word in found) + _SPELLING_WEIGHT * spelt


@once_per_desk
def _signs(tables: Tables) -> dict[str, _Signs]:
    return {
        language: _Signs(
            frozenset(table.get("common", "").split()), tuple(table.get("spellings", "").split())
        )
        for language, table in tables.items()
    }


def language_of(desk: Desk, text: str) -> str:
    """The desk's first language when nothing tells them apart."""
    found = words(text[:_ENOUGH_CHARACTERS])
    signs = _signs(desk)
    return max(signs, key=lambda language: signs[language].score(found))
