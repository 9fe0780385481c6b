"""The kinds that prices come in, such as annual or for life, under any of their names in any language."""

import re

from shared.core.errors import Invalid
from shared.text.rules import Tables, listed
from shared.text.tokeniser import WORD_END, WORD_START, words

Kind = tuple[str, str]
"""A group whose members exclude each other, and one of them: ("term", "life")."""

TERM = "term"  # The group that says how long a price lasts.


class Kinds:
    def __init__(self, tables: Tables) -> None:
        self._by_term: dict[str, Kind] = {}
        for table in tables.values():
            for key, terms in table.get("kinds", {}).items():
                if len(key.split()) != 2:
                    raise Invalid(
                        f'In the rules for kinds, write {key!r} as a group and a kind: "age child".'
                    )
                group, name = key.split()
                self._by_term |= {" ".join(words(term)): (group, name) for term in terms.split(",")}
        terms = "|".join(sorted(filter(None, self._by_term), key=len, reverse=True)) or "(?!)"
        endings = "|".join(map(re.escape, sorted(listed(tables, "endings"))))
        self._term = re.compile(f"{WORD_START}({terms})(?:{endings})?{WORD_END}")

    def take(self, text: str) -> tuple[frozenset[Kind], list[str]]:
        """The kinds that a text names, and its other words."""
        spaced = " ".join(words(text))
        kinds = frozenset(self._by_term[term] for term in self._term.findall(spaced))
        return kinds, self._term.sub(" ", spaced).split()
