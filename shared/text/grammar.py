"""Turns text into the terms that search compares, by the `[rules]` of each language's wording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, compress, count, pairwise
from pathlib import Path
from typing import Any

import Stemmer  # type: ignore[import-not-found]

from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.text import wording
from shared.text.tokeniser import plain, search_form, search_words, unaccented

# Text without spaces that has a backslash. A path goes on over capitalised names, as in C:\Program Files\app.
_WITH_BACKSLASH = re.compile(
    r"(?<!\S)(?:[^\w\s]*[A-Za-z]:\\\S*(?:(?: [A-Z0-9(][^\s\\]*){1,4}\\\S*)*|[^\s\\]*\\\S*)"
)
# A drive, a server, a relative or variable folder, a DOMAIN\user, or a file's extension.
_PATH = re.compile(r"\b[A-Za-z]:\\|\\\\|(?<!\w)[.~]\\|%\\|[A-Z]{2}\\[a-z]|\\\w+\.[a-z]{2,4}\b")
_SHORTEST_ROOT = 3
_NUMBER_DIGITS = 7


def number_terms(words: list[str]) -> dict[int, str]:
    """Each long number's last digits, which no spacing or country code changes, by where it ends."""
    found, digits, last = {}, "", -1
    for place in compress(count(), map(str.isdigit, words)):
        digits, last = (digits[-_NUMBER_DIGITS:] if place == last + 1 else "") + words[place], place
        if len(digits) >= _NUMBER_DIGITS:
            found[place] = f"#{digits[-_NUMBER_DIGITS:]}"
    return found


class Spellings:
    """Finds the words that share most of their letters with another."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_trigram: dict[str, list[str]] = defaultdict(list)
        self._known: set[str] = set()
        self.add(words)

    def add(self, words: Iterable[str]) -> None:
        for word in sorted(set(words) - self._known):
            self._known.add(word)
            for trigram in _trigrams(word):
                self._by_trigram[trigram].append(word)

    def like(self, word: str) -> list[tuple[str, float]]:
        """Each with its likeness, from a half to 1."""
        shared = Counter(
            chain.from_iterable(self._by_trigram.get(trigram, ()) for trigram in _trigrams(word))
        )
        alike = ((other, 2 * hits / (len(word) + len(other))) for other, hits in shared.items() if hits > 1)
        return [(other, min(likeness, 1)) for other, likeness in alike if likeness >= 0.5]


def _trigrams(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[n : n + 3] for n in range(len(word))}


class Grammar:
    def __init__(self, language: str, rules: dict[str, Any]) -> None:
        self.language = language
        # Search's own form keeps other scripts' digits and optional marks, since stored terms depend on it.
        self._plain: bool = rules.get("plain_search", False)
        self._legacy_font: dict[str, str] = rules.get("legacy_font", {})
        self.stop_words = frozenset(self.words(rules.get("stop_words", "")))
        self.referring_words = frozenset(self.words(rules.get("referring_words", "")))
        self.negations = frozenset(search_words(rules.get("negations", "")))
        self.negation_follows: bool = rules.get("negation_follows", False)
        self.exclusions = frozenset(rules.get("exclusions", "").split(", "))
        self.suffixes = tuple(search_words(rules.get("suffixes", "")))
        self.implied = {
            search_form(word): search_words(meant) for word, meant in rules.get("implied", {}).items()
        }
        self.roots = lru_cache(4096)(self._roots)
        try:
            self._stemmer = Stemmer.Stemmer(rules["stemmer"], 0) if "stemmer" in rules else None
        except KeyError:
            known = ", ".join(Stemmer.algorithms())
            raise Invalid(f"The stemmer in the {language} wording must be one of: {known}.") from None
        self.stop_terms = frozenset(self.stems(list(self.stop_words)))

    def repair(self, text: str) -> str:
        """Put back the letter that this language's old fonts drew for a backslash, except in file paths."""
        if not self._legacy_font or "\\" not in text:
            return text
        return _WITH_BACKSLASH.sub(self._repair_word, text)

    def _repair_word(self, found: re.Match[str]) -> str:
        font, pieces = self._legacy_font, unaccented(found[0]).lower().split("\\")
        is_spelling = all(
            after.startswith(tuple(font["before"])) and not before.endswith(tuple(font["never_after"]))
            for before, after in pairwise(pieces)
        )
        return (
            found[0].replace("\\", font["backslash"])
            if is_spelling and not _PATH.search(found[0])
            else found[0]
        )

    def words(self, text: str) -> list[str]:
        return search_words(self.repair(plain(text) if self._plain else text))

    def stems(self, words: list[str]) -> list[str]:
        return self._stemmer.stemWords(words) if self._stemmer else words

    def terms(self, text: str) -> list[str]:
        return self.terms_of(self.words(text))

    def terms_of(self, words: list[str]) -> list[str]:
        return self.stems(words) + list(number_terms(words).values())

    def _roots(self, word: str) -> list[str]:
        """What the word might be without its endings, longest first. Only a look-up can tell which it is."""
        found = [word]
        for form in found:
            if form.endswith(self.suffixes):
                shorter = (form.removesuffix(suffix) for suffix in self.suffixes)
                found += {root for root in shorter if len(root) >= _SHORTEST_ROOT and root not in found}
        return sorted(found[1:], key=len, reverse=True)


_grammars: dict[tuple[Path | None, str], Grammar] = {}


def grammar(desk: Desk | None, language: str) -> Grammar:
    """With no desk, the built-in rules."""
    key = (desk.folder if desk else None, language)
    if key not in _grammars:
        _grammars[key] = Grammar(language, rules(desk, language))
    return _grammars[key]


def rules(desk: Desk | None, language: str) -> dict[str, Any]:
    return wording.as_written(desk or _plain_desk(), language).rules


@cache
def _plain_desk() -> Desk:
    return Desk.model_construct(folder=Path(__file__).parent)
