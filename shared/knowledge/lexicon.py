"""Word-for-word translation between English and a desk's other languages."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path

from shared.core import log
from shared.core.desk import Desk
from shared.core.errors import Invalid
from shared.knowledge import glossary
from shared.text.grammar import Spellings, grammar
from shared.text.tokeniser import search_form, search_words

LONGEST_PHRASE = 3
_BUILT_IN = Path(__file__).parent / "lexicons"
RELATED_WORDS = _BUILT_IN / "related.txt"
_SMALL_WORD = 0.3
_NAME_OR_NUMBER = re.compile(r"\b[A-Z0-9]\w*")


class Lexicon:
    """English and one other language, whose keys have no spaces: writers disagree on where words break."""

    def __init__(self, desk: Desk, language: str) -> None:
        self._english, self._other = grammar(desk, "en"), grammar(desk, language)
        # As text, which takes a tenth of the memory that its pairs would.
        self._texts = ["\t".join(pair) for pair in _glossary(desk, language)]
        for file in sorted(_BUILT_IN.glob(f"{language}.*.tsv"), reverse=True):
            self._texts.append(search_form(file.read_text(encoding="utf-8")))

    def to_english(self, joined: str) -> list[str]:
        return self._by_other.get(joined, [])

    def from_english(self, stems: str) -> list[str]:
        return self._by_english.get(stems, [])

    def has(self, word: str) -> bool:
        """Whether it is a word of the other language, and not merely borrowed from English."""
        senses = self.to_english(word) if is_english(word) else self.senses(word)
        return any(not word.startswith(sense) for sense in senses)

    def senses(self, word: str) -> list[str]:
        """Its translations, or those of its longest root that has any."""
        return next(filter(None, map(self.to_english, (word, *self._roots((word,))))), [])

    def meanings(self, words: tuple[str, ...]) -> list[tuple[str, float]]:
        """What these words may mean together, and how far to trust each meaning."""
        joined = "".join(words)
        found = [(english, 1.0) for english in self.to_english(joined)]
        found += [(english, 0.9) for root in self._roots(words) for english in self.to_english(root)]
        if len(words) == 1 and len(joined) > 3 and not is_english(joined):
            for other, likeness in self._spellings.like(joined):
                found += [(english, 0.8 * round(likeness, 1)) for english in self._by_other[other]]
        return found

    def gloss(self, text: str) -> str:
        """The text in broken English, for an embedding model that knows nothing else."""
        if not self._texts:
            return text
        words, glossed, start = self._other.words(text), list[str](), 0
        names = set(search_words(" ".join(_NAME_OR_NUMBER.findall(text))))
        while start < len(words):
            length, meanings = self._longest_match(tuple(words[start : start + LONGEST_PHRASE]))
            word = words[start]
            borrowed = word in names or is_english(word)
            if not meanings and borrowed and word not in self._other.stop_words:
                meanings = [word]
            glossed += list(dict.fromkeys(meanings))[:2]
            start += length
        return " ".join(glossed)

    def _longest_match(self, words: tuple[str, ...]) -> tuple[int, list[str]]:
        for length in range(len(words), 0, -1):
            if not self._other.stop_words.issuperset(phrase := words[:length]):
                for form in ("".join(phrase), *self._roots(phrase)):
                    if found := self.to_english(form):
                        return length, found
        return 1, []

    def _roots(self, words: tuple[str, ...]) -> list[str]:
        """The phrase, with endings taken off its last word."""
        start = "".join(words[:-1])
        roots = (start + root for root in self._other.roots(words[-1]))
        return [root for root in roots if root not in self._other.stop_words]

    def _pairs(self) -> Iterator[list[str]]:
        return (line.split("\t") for text in self._texts for line in text.splitlines())

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self._by_other)

    @cached_property
    def _by_other(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for english, other in self._pairs():
            table[other.replace(" ", "")].append(english)
        return table

    @cached_property
    def _by_english(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for english, other in self._pairs():
            table[" ".join(self._english.stems(english.split()))].append(other)
        return table


_lexicons: dict[tuple[Path, str], Lexicon] = {}


def lexicon(desk: Desk, language: str) -> Lexicon:
    key = (desk.folder, language)
    if key not in _lexicons:
        _lexicons[key] = Lexicon(desk, language)
    return _lexicons[key]


def is_english(word: str) -> bool:
    return related(grammar(None, "en").stems([word])[0]) is not None


def related(stem: str) -> dict[str, float] | None:
    """English stems that are close in meaning, and how close. None for a word that is not common English."""
    if not (found := _entry(stem).split()):
        return None
    return {other: int(cosine) / 100 for other, cosine in zip(found[1::2], found[2::2], strict=True)}


def telling(phrase: str) -> float:
    """How specific an English phrase is: 1 for "passport", a third for "get"."""
    english = grammar(None, "en")
    stems = english.stems([word for word in phrase.split() if word not in english.stop_words])
    entries = (_entry(stem).partition(" ")[0] for stem in stems)
    return max((min(int(found) / 100, 1) if found else 1 for found in entries), default=_SMALL_WORD)


@lru_cache(4096)
def _entry(stem: str) -> str:
    """The rest of the stem's line. The file is sorted, and is searched as it is, which costs no loading."""
    text = _related_words()

    def line_at(place: int) -> str:
        return text[text.rfind("\n", 0, place) + 1 : text.find("\n", place)]

    head, _, rest = line_at(bisect_left(range(len(text) - 1), stem, key=line_at)).partition(" ")
    return rest if head == stem else ""


@cache
def _related_words() -> str:
    return RELATED_WORDS.read_text(encoding="utf-8")


def _glossary(desk: Desk, language: str) -> Iterator[tuple[str, str]]:
    try:
        rows = glossary.read(desk)
    except Invalid as error:  # A broken glossary is skipped, so that members still get answers.
        log.event("glossary_unread", "ERROR", cause=str(error))
        return
    for row in rows:
        english, other = (
            " ".join(grammar(desk, column).words(row.get(column, ""))) for column in ("en", language)
        )
        if english and other:
            yield english, other
