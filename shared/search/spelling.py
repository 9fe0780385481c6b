"""Mends a question as it was typed on a phone, since a model reads `wen is nxt meetup` as noise."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from string import ascii_lowercase
from typing import Protocol

from shared.core.desk import Desk
from shared.knowledge.lexicon import is_english, lexicon
from shared.text.grammar import grammar, rules
from shared.text.tokeniser import search_words

# A word that stands alone: no part of an address, a code or a contraction.
_LOOSE_WORD = re.compile(r"(?<![\w'’@/.-])[A-Za-z0-9]+(?![\w'’@/-]|\.\w)")
_SOUNDS = (("ph", "f"), ("ck", "k"), ("qu", "kw"), ("z", "s"))
_SOFT_C = re.compile(r"c(?=[eiy])")
_DOUBLES = re.compile(r"(.)(?=\1)")
_LEAST_LIKENESS = 0.76


class Articles(Protocol):
    @property
    def vocabulary(self) -> Counter[str]: ...

    @property
    def tagged_nouns(self) -> frozenset[str]:
        """The words that stand before a lone letter or number, as "hall" does in "Hall C"."""


class Corrector:
    def __init__(self, desk: Desk, language: str, articles: Articles) -> None:
        self._desk, self._language, self._articles = desk, language, articles
        self._grammar = grammar(desk, language)
        listed: dict[str, str] = rules(desk, language).get("shorthand", {})
        self._shorthand = {short: meant for meant, forms in listed.items() for short in forms.split(", ")}
        self._correct = lru_cache(4096)(self._nearest)

    def mend(self, text: str) -> str:
        return _LOOSE_WORD.sub(self._mend, text)

    def _mend(self, found: re.Match[str]) -> str:
        typed, word = found[0], found[0].lower()
        before = search_words(found.string[max(found.start() - 20, 0) : found.start()])[-1:]
        after = search_words(found.string[found.end() : found.end() + 20])[:1]
        # A key of two words is for a short form that means something else elsewhere, as "2" does.
        meant = self._shorthand.get(" ".join([*before, word])) or self._shorthand.get(word)
        if meant and len(word) > 1:
            return meant
        # The letter may be a name, as in "Block D".
        if meant and after and not (before and (typed.isupper() or before[0] in self._articles.tagged_nouns)):
            return meant
        # Only English has a word list that is long enough to tell a slip from a rare word.
        if self._language == "en" and word.isalpha() and typed[1:].islower():
            return self._correct(word) or typed
        return typed

    def _nearest(self, word: str) -> str | None:
        if len(word) < 3 or word in self._grammar.stop_words or is_english(word):
            return None
        if not self._articles.vocabulary.keys().isdisjoint((word, word + "s", word.removesuffix("s"))):
            return None
        if any(lexicon(self._desk, other).has(word) for other in self._desk.languages if other != "en"):
            return None
        near = {
            one for one in slips(word) if one in self._articles.vocabulary or one in self._grammar.stop_words
        }
        outline = _outline(word)
        is_outline = set(word[1:]).isdisjoint("aeiouy")
        for one in self._by_outline.get(outline, ()):
            if is_outline or SequenceMatcher(None, word, one).ratio() >= _LEAST_LIKENESS:
                near.add(one)
        if len(word) < 5 and not is_outline:  # Too many short words are one slip from another.
            near = {
                one
                for one in near
                if one in self._grammar.stop_words or _outline(one, "") == _outline(word, "")
            }
        # People drop vowels far more often than they change a consonant.
        return max(
            sorted(near),
            key=lambda one: (_outline(one) == outline, self._articles.vocabulary[one]),
            default=None,
        )

    @cached_property
    def _by_outline(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for word in self._articles.vocabulary:
            if len(word) > 3:
                table[_outline(word)].append(word)
        return table


@lru_cache(16384)  # Every word of the articles is outlined again after an edit.
def _outline(word: str, dropped: str = "aeiouy") -> str:
    """Its consonants as they sound: the same for "ticket" and "tkt", or "laser" and "lazer"."""
    for spelt, sound in _SOUNDS:
        word = word.replace(spelt, sound)
    word = _DOUBLES.sub("", _SOFT_C.sub("s", word).replace("c", "k"))
    return word[:1] + "".join(letter for letter in word[1:] if letter not in dropped)


def slips(word: str) -> list[str]:
    """Whatever one slip of the finger could have turned into this word."""
    if len(word) < 4 or not word.isalpha():
        return []
    cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
    return [
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts),
        *(
            head + letter + tail[skip:]
            for head, tail in cuts
            for letter in ascii_lowercase
            for skip in (0, 1)
        ),
    ]
