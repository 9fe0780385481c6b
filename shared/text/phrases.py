"""Finding the rules' phrases in a message. docs/rules.md describes how phrases are written.

A set of places in a message is the bits of one integer, so a phrase is tried at every place at once, and
nothing is compiled: hundreds of regular expressions would cost every cold start tens of milliseconds.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from shared.core.errors import Invalid
from shared.text.rules import Tables, listed, once_per_desk
from shared.text.spelling import Speller
from shared.text.tokeniser import WORD, unquoted

_LISTS = frozenset(
    {"despair", "crisis", "trouble", "haste", "worry", "hint", "plea", "routine", "harmless"}
    | {"people", "asking", "supposing", "supposed", "past", "turning", "guidance", "seeking"}
    | {"greeting", "thanks", "farewell", "acknowledgement", "about", "filler"}
    | {"person", "handover", "switch", "unread", "letter", "yes", "no"}
)
# In these a small word may stand between any two others: "in coma" is also "in a coma".
_ELASTIC = frozenset({"despair", "crisis", "trouble", "haste"})
# In these a lone word does not count if another language uses it often: "se" is Mizo for "if", and Hindi
# for "from".
_EXCUSING = frozenset({"supposing", "supposed", "past"})
_TOKEN = re.compile(rf"{WORD}|[.!?\n]+|[,;:()]|\s-+\s")
_BREAK = "^"
_ANY = "*"
_DIGIT = "#"
_LONGEST_GAP = 4


class _Slot(NamedTuple):
    words: frozenset[str]
    optional: bool
    pads: bool = False  # Takes up words without making them part of the match.
    rarity: int = 0  # The length of its shortest word, if a word must stand here.


class _Phrase(NamedTuple):
    list_name: str
    slots: list[_Slot]


_GAP = [_Slot(frozenset(_ANY), optional=True, pads=True)] * _LONGEST_GAP


class Phrasebook:
    """The phrases of all a desk's languages, since one message may mix them."""

    def __init__(self, tables: Tables, lists: frozenset[str] = _LISTS) -> None:
        self.names = {language: listed(tables, f"name_{language}") for language in tables}
        self._groups = {"language": frozenset[str]().union(*self.names.values())}
        for key in {key for table in tables.values() for key in table if key.startswith("any_")}:
            self._groups[key.removeprefix("any_")] = listed(tables, key)
        self._slots = {_ANY: _GAP, "$": [_Slot(frozenset(_BREAK), optional=False)]}
        self._slack = _Slot(listed(tables, "slack"), optional=True, pads=True)
        self.by_word: dict[str, list[_Phrase]] = defaultdict(list)
        for language, table in tables.items():
            foreign = listed({other: tables[other] for other in tables if other != language}, "common")
            for key, phrases in table.items():
                if (name := key.partition("_")[0]) in lists:
                    self._add(name, phrases, foreign)
        known = frozenset[str]().union(*(slots[0].words for slots in self._slots.values()))
        self.speller = Speller(
            known | self._slack.words | listed(tables, "common"),
            listed(tables, "misspelt"),
            listed(tables, "endings"),
        )

    def _add(self, name: str, phrases: list[str], foreign: frozenset[str]) -> None:
        if not isinstance(phrases, list):
            raise Invalid(f"The rules for {name} must be a list of phrases.")
        for phrase in phrases:
            slots = [slot for part in unquoted(phrase).split() for slot in self._parse(part)]
            if name in _EXCUSING and len(slots) == 1:
                slots = [slots[0]._replace(words=slots[0].words - foreign)]
            # Filed under its rarest word, a phrase is tried on few messages.
            rarest = max(slots, key=attrgetter("rarity"), default=_GAP[0])
            if not rarest.rarity:
                raise Invalid(f"The phrase {phrase!r} in the rules needs a word that is not optional.")
            if name in _ELASTIC:
                slots = [each for slot in slots for each in (self._slack, slot)][1:]
            filed = _Phrase(name, slots)
            for word in rarest.words:
                self.by_word[word].append(filed)

    def _parse(self, part: str) -> list[_Slot]:
        if part not in self._slots:
            choices = frozenset(part.removesuffix("?").replace("$", _BREAK).split("/"))
            if "@" in part:
                choices = frozenset[str]().union(*map(self._words_of, choices))
            optional = part.endswith("?")
            rarity = 0 if optional or _BREAK in choices else min(map(len, choices), default=1)
            self._slots[part] = [_Slot(choices, optional, rarity=rarity)]
        return self._slots[part]

    def _words_of(self, choice: str) -> frozenset[str]:
        if not choice.startswith("@"):
            return frozenset([choice])
        if choice[1:] not in self._groups:
            raise Invalid(f"The rules use {choice}, but have no list any_{choice[1:]}.")
        return self._groups[choice[1:]]


of = once_per_desk(Phrasebook)


class PhraseMatches:
    """A text, and the places where each list's phrases stand in it."""

    def __init__(self, book: Phrasebook, text: str) -> None:
        tokens = [".", *book.speller.mend(_TOKEN.findall(unquoted(text))), "."]
        self._places: dict[str, int] = defaultdict(int)
        self._sentence_ends = self.question_marks = 0
        for index, token in enumerate(tokens):
            place = 1 << index
            self._places[token if token[0].isalnum() else _BREAK] |= place
            if token.isdecimal():
                self._places[_DIGIT * len(token)] |= place
            elif token[0] in ".!?\n":
                self._sentence_ends |= place
                self.question_marks |= place if "?" in token else 0
        self.words = self._places[_ANY] = (1 << len(tokens)) - 1 & ~self._places[_BREAK]
        self._present = frozenset(self._places)
        self.found: dict[str, int] = defaultdict(int)
        self.matches: dict[str, list[int]] = defaultdict(list)  # The same, phrase by phrase.
        tried = {id(phrase.slots): phrase for word in self._present for phrase in book.by_word.get(word, ())}
        for name, slots in tried.values():
            if places := self._match(slots):
                self.found[name] |= places
                self.matches[name].append(places)

    def places_of(self, choices: frozenset[str]) -> int:
        places = 0
        for word in choices & self._present:
            places |= self._places[word]
        return places

    def sentences(self) -> Iterator[int]:
        return _between(self._sentence_ends)

    def clauses(self, sentence: int) -> Iterator[int]:
        breaks = self._places[_BREAK] | self.found["turning"]
        return _between(breaks & (sentence << 1 | sentence >> 1 | sentence))

    def _match(self, slots: list[_Slot]) -> int:
        """The words of every match, leaving out those that only fill a gap."""
        steps = []
        reached = -1
        for slot in slots:
            taken = reached & self.places_of(slot.words)
            reached = taken << 1 | (reached if slot.optional else 0)
            if not reached:
                return 0
            steps.append(taken)
        # Walk back from the ends, to drop the beginnings that led nowhere.
        matched = 0
        for slot, taken in zip(reversed(slots), reversed(steps), strict=True):
            taken &= reached >> 1
            reached = taken | (reached if slot.optional else 0)
            matched |= 0 if slot.pads else taken
        return matched & self.words


def first(places: int) -> int:
    return places & -places


def _between(marks: int) -> Iterator[int]:
    while rest := marks & marks - 1:
        if stretch := first(rest) - (first(marks) << 1):
            yield stretch
        marks = rest
