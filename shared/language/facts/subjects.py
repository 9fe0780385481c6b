"""What a figure is about, so that the annual fee cannot pass as the fee for life.

Words cannot show that two subjects differ: "kids" are "children". So a figure counts as misplaced only when
all that an answer says of it is what the evidence says of another figure, and not of this one.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from shared.language import sentences
from shared.language.facts.fact import Fact, Key
from shared.language.facts.reading import facts_in
from shared.language.facts.vocabulary import Vocabulary
from shared.language.text import plain, words

# Keys that begin differently but are figures of one kind.
_SAME_KIND: dict[object, str] = {"rate": "amount", "clock face": "time"}
_COMPARED = {"amount", "time", "date", "phone"}
_DIGIT = re.compile(r"\d")
_STEM = 6

Words = frozenset[str]


class Mention(NamedTuple):
    kind: Key
    fact: Fact
    clause: str
    subject: Words  # Of its own clause, or its table row and column.
    setting: Words = frozenset()  # Of the title, and what came before it under its heading.


def misplaced(sentence: str, texts: list[str], vocabulary: Vocabulary) -> Iterator[str]:
    """The clauses that give one thing the figure of another."""
    said = [mention for mention in _in_sentence(sentence, vocabulary) if mention.subject]
    held = [mention for text in texts for mention in _in_text(text, vocabulary)] if said else []
    for mention in said:
        alike = [other for other in held if other.kind == mention.kind]
        sources = [other for other in alike if _rests_on(mention, other)]
        if not sources or any(_covers(source, mention) for source in sources):
            continue
        # "₹5,000 instead of ₹500" gives the right figure too.
        beside = [each for each in said if each.clause == mention.clause]
        rivals = [other for other in alike if _covers(other, mention)]
        if rivals and not any(_rests_on(each, rival) for each in beside for rival in rivals):
            yield mention.clause


def _covers(held: Mention, said: Mention) -> bool:
    return said.subject <= held.subject | held.setting


def _rests_on(said: Mention, held: Mention) -> bool:
    return any(key in held.fact.holds for key in (*said.fact.needs, said.fact.loosely))


@lru_cache(maxsize=256)
def _in_text(text: str, vocabulary: Vocabulary) -> list[Mention]:
    title = setting = _subject(text.partition("\n")[0], vocabulary) if "\n" in text else frozenset()
    headings: list[str] = []
    mentions = []
    previous = ""
    for sentence in map(str.strip, sentences.split(text)):
        if sentence.startswith("|"):
            cells = sentence.strip("|").split("|")
            headings = headings or cells
            found = list(_in_row(cells, headings, vocabulary))
        else:
            headings = []
            found = list(_in_sentence(sentence, vocabulary, inherit=True))
        # "It closes on 20 February" is about the sentence before.
        refers = found and not vocabulary.referring.isdisjoint(words(sentence))
        around = setting | _subject(previous, vocabulary) if refers else setting
        mentions += [mention._replace(setting=mention.setting | around) for mention in found]
        previous = sentence
        if not found and not headings:
            setting = (title if sentence.startswith("#") else setting) | _subject(sentence, vocabulary)
    return mentions


def _in_row(cells: list[str], headings: list[str], vocabulary: Vocabulary) -> Iterator[Mention]:
    row = _subject(" ".join(cells), vocabulary)
    for cell, heading in zip(cells, headings, strict=False):
        label = _subject(f"{headings[0]} {cells[0]} {heading}", vocabulary)
        for mention in _in_sentence(cell, vocabulary):
            yield mention._replace(subject=mention.subject | label, setting=row)


def _in_sentence(sentence: str, vocabulary: Vocabulary, *, inherit: bool = False) -> Iterator[Mention]:
    opening: Words = frozenset()
    for clause, figures in _clauses(sentence, vocabulary):
        rest = clause
        for _, fact in figures:
            rest = rest.replace(fact.text, "\0")
        # In "Entry is €8 for adults and €4 for children", both are the price of entry.
        opening = _subject(rest.partition("\0")[0], vocabulary) or (opening if inherit else frozenset())
        for kind, fact in figures:
            yield Mention(kind, fact, clause.strip(" .,;\n"), opening | _subject(rest, vocabulary))


def _clauses(sentence: str, vocabulary: Vocabulary) -> list[tuple[str, list[tuple[Key, Fact]]]]:
    """The sentence cut between its figures. A piece without one joins the next, or else the last."""
    if not _DIGIT.search(sentence):
        return []
    clauses, waiting = [], ""
    for piece in vocabulary.clause_break.split(plain(sentence)):
        waiting += piece
        facts = facts_in(piece, vocabulary) if _DIGIT.search(piece) else []
        if figures := [(kind, fact) for fact in facts if (kind := _kind(fact))]:
            clauses.append((waiting, figures))
            waiting = ""
    if clauses:
        clauses[-1] = (clauses[-1][0] + waiting, clauses[-1][1])
    return clauses


def _kind(fact: Fact) -> Key:
    """Empty for a fact that is not compared, such as a plain number."""
    key = fact.needs[0] if fact.needs else ("",)
    if key[0] == "measure":
        return key[:2]  # Days are compared with weeks, but not with kilometres.
    kind = _SAME_KIND.get(key[0], key[0])
    return (kind,) if kind in _COMPARED else ()


def _subject(text: str, vocabulary: Vocabulary) -> Words:
    return frozenset(
        word[:_STEM].removesuffix("s")
        for word in words(text)
        if word not in vocabulary.unspecific and not word.isdecimal()
    )
