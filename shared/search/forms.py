"""The forms under which a question's words may appear on a shelf: inflected, misspelt, joined, translated."""

from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from shared.desk import Desk
from shared.knowledge.lexicon import LONGEST_PHRASE, Lexicon, lexicon, related
from shared.knowledge.words import Grammar, words_in
from shared.search.shelf import Forms, Shelf

INFLECTED = 0.9
JOINED = 0.95
TYPO = 0.7
RESEMBLING = 0.8
RPOW = 1.0
TRANSLATED = 0.8
PART = 0.5
FALSE_FRIEND = 0.3
SYN = 0.7
SYN0 = 0.2
TSYN = 1.0
PIV = 0.0
TFUZZ = 0.8
LEXFUZZ = 0.7


class Reader:
    """Reads questions in one language against one shelf."""

    def __init__(self, desk: Desk, grammar: Grammar, shelf: Shelf) -> None:
        self.desk = desk
        self.grammar = grammar
        self.shelf = shelf
        self.foreign = grammar.language != shelf.grammar.language
        self._forms = lru_cache(8192)(self._look_up)

    def read(self, text: str) -> list[tuple[str, Forms]]:
        """Each word that carries meaning, in order, with its forms, the most trusted first."""
        words = words_in(text)
        stop_words = self.grammar.stop_words
        if stop_words.issuperset(words):
            stop_words = frozenset()
        found: list[dict[str, float]] = [{} for _ in words]
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                if not stop_words.issuperset(words[start:end]):
                    for form, trust in self._forms(*words[start:end]).items():
                        for forms in found[start:end]:
                            forms[form] = max(trust, forms.get(form, 0))
        return [
            (word, tuple(sorted(forms.items(), key=lambda item: (-item[1], item[0]))))
            for word, forms in zip(words, found, strict=True)
            if word not in stop_words
        ]

    def _look_up(self, *words: str) -> dict[str, float]:
        forms: dict[str, float] = {}
        for form, trust in self._candidates(words):
            if trust > forms.get(form, 0) and self.shelf.occurrences(form):
                forms[form] = trust
        if len(words) == 1 and max(forms.values(), default=0) < TYPO and not self._known(words[0]):
            for form in self.shelf.postings.keys() & self.shelf.grammar.stems(_slips(words[0])):
                forms[form] = TYPO
        return forms

    def _candidates(self, words: tuple[str, ...]) -> Iterator[tuple[str, float]]:
        joined = "".join(words)
        translations = list(self._translations(words)) if self.foreign else []
        # "man" is Mizo for a fee. A word that the lexicon knows is seldom meant as the other language's.
        same = FALSE_FRIEND if self.foreign and self.grammar.language != "en" and self._known(joined) else 1
        if len(words) > 1:
            yield self.shelf.grammar.stems([joined])[0], JOINED * same
        else:
            for form, trust in self._spellings(joined, self.grammar.roots(joined)):
                yield form, trust * same
            if self.shelf.grammar.language == self.grammar.language == "en":
                for form, closeness in self._related(joined):
                    yield form, closeness
        if not self.foreign and self.grammar.language != "en" and PIV:
            translations = [(t, trust * PIV) for t, trust in self._translations(words)]
        for translation, trust in translations:
            if self.shelf.grammar.language == "en":
                for form, closeness in self._related(translation):
                    yield form, closeness * trust * TSYN
            parts = translation.split()
            if len(parts) > 1:
                yield " ".join(self.shelf.grammar.stems(parts)), trust
                for part in parts:
                    if part not in self.shelf.grammar.stop_words:
                        yield self.shelf.grammar.stems([part])[0], trust * PART
            whole = "".join(parts)
            if whole not in self.shelf.grammar.stop_words:
                for form, closeness in self._spellings(whole, self.shelf.grammar.roots(whole)):
                    yield form, trust * closeness * (1 if closeness >= INFLECTED else TFUZZ)

    def _spellings(self, word: str, roots: list[str]) -> Iterator[tuple[str, float]]:
        grammar = self.shelf.grammar
        (stem,) = grammar.stems([word])
        yield stem, 1
        if len(word) < 3:
            return
        roots = [root for root in roots if root not in grammar.stop_words]
        inflected = [root + suffix for root in (word, *roots) for suffix in ("", *grammar.suffixes)]
        for form in grammar.stems(inflected):
            yield form, INFLECTED
        if len(word) >= 5:
            for cut in range(2, len(word) - 1):
                if word[:cut] in self.shelf.postings or word[cut:] in self.shelf.postings:
                    yield " ".join(grammar.stems([word[:cut], word[cut:]])), JOINED
        if len(word) >= 4 and word.isalpha():
            for form, likeness in self.shelf.resembling(stem):
                yield form, RESEMBLING * likeness**RPOW

    def _translations(self, words: tuple[str, ...]) -> Iterator[tuple[str, float]]:
        """English is the go-between, since every lexicon pairs it with one other language."""
        english = [(" ".join(words), 1.0)]
        if self.grammar.language != "en":
            english = self._lexicon(self.grammar).meanings(words)
        for phrase, trust in english:
            if self.shelf.grammar.language == "en":
                yield phrase, TRANSLATED * trust
            else:
                for translation in self._lexicon(self.shelf.grammar).from_english(phrase.split()):
                    yield translation, TRANSLATED * trust

    def _related(self, word: str) -> list[tuple[str, float]]:
        stem = self.shelf.grammar.stems([word])[0]
        return [(form, SYN * (cosine - SYN0) / (1 - SYN0)) for form, cosine in (related(stem) or {}).items()]

    def _known(self, word: str) -> bool:
        if self.grammar.language == "en":
            return related(self.grammar.stems([word])[0]) is not None
        return any(meaning != word for meaning in self._lexicon(self.grammar).to_english([word]))

    def _lexicon(self, grammar: Grammar) -> Lexicon:
        return lexicon(self.desk, grammar.language)


def _slips(word: str) -> list[str]:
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
