"""Turns text into the terms that search compares, by the `[rules]` of each language's wording."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, compress, count
from pathlib import Path
from typing import Any

import Stemmer  # type: ignore[import-not-found]

from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.text import wording

_ACCENTS_AND_INVISIBLES = re.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")
_GROUPING_COMMA = re.compile(r",(?<=\d,)(?=\d{2,3}\b)")
# Letters and digits part company, so MV82 is MV-82. Indic vowel signs are no letters to `re`.
_WORD = re.compile(r"[a-z]{1,40}|\d{1,40}|(?:[^\W\d_a-z]|[\u0900-\u0963\u0971-\u0dff]){1,40}")
# Old Mizo fonts drew a backslash as ṭ, and text typed in them is still about.
_OLD_T = re.compile(r"\\(?=[aehiu])")
_SHORTEST_ROOT = 3
_NUMBER_DIGITS = 7


def fold(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text))
    return _OLD_T.sub("t", _GROUPING_COMMA.sub("", text.casefold()))


def words_in(text: str) -> list[str]:
    return _WORD.findall(fold(text))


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
        self._by_trigram = defaultdict(list)
        for word in words:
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
        self.stop_words = frozenset(words_in(rules.get("stop_words", "")))
        self.referring_words = frozenset(words_in(rules.get("referring_words", "")))
        self.negations = frozenset(words_in(rules.get("negations", "")))
        self.negation_follows: bool = rules.get("negation_follows", False)
        self.exclusions = frozenset(rules.get("exclusions", "").split(", "))
        self.suffixes = tuple(words_in(rules.get("suffixes", "")))
        self.implied = {fold(word): words_in(meant) for word, meant in rules.get("implied", {}).items()}
        self.roots = lru_cache(4096)(self._roots)
        try:
            self._stemmer = Stemmer.Stemmer(rules["stemmer"], 0) if "stemmer" in rules else None
        except KeyError:
            known = ", ".join(Stemmer.algorithms())
            raise Invalid(f"The stemmer in the {language} wording must be one of: {known}.") from None
        self.stop_terms = frozenset(self.stems(list(self.stop_words)))

    def stems(self, words: list[str]) -> list[str]:
        return self._stemmer.stemWords(words) if self._stemmer else words

    def terms(self, text: str) -> list[str]:
        return self.terms_of(words_in(text))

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
    return wording.of(desk or _plain_desk(), language).rules


@cache
def _plain_desk() -> Desk:
    return Desk.model_construct(folder=Path(__file__).parent)
