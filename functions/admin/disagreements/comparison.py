"""Pairs of statements that give different figures for the same thing.

A list with false alarms is soon ignored. So two statements count only when each one's own words are nearly
all in the other or in the headings above it, and nothing in either tells two cases apart.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from shared.core.desk import Desk
from shared.text import facts
from shared.text.facts.fact import Fact, Key
from shared.text.facts.kinds import TERM, Kind
from shared.text.facts.subjects import Mention, Words

# The share of a statement's words, weighted by their rarity, that the other must have.
_CLOSER = 0.8  # The share that the better-covered statement of the pair must reach.
_FURTHER = 0.5
_FURTHER_OF_MANY = 0.15  # Applies when both statements are longer than the minimum.
_LEAST_WORDS = 2
_MOST_WORDS = 15  # In a longer clause, it is unclear what the figure belongs to.
_CASES = ("weekday", "nth weekday", "dated", "bare", "count of", "phone")
_RARE = 200  # A word in more statements than this is too common to look for pairs by.

Weights = dict[str | Kind, float]


@dataclass(frozen=True)
class ComparedText:
    """An article in one language. A contact is one too, with no id."""

    id: str | None
    language: str
    title: str
    content: str
    region: str | None = None

    @property
    def words(self) -> str:
        """Its content without addresses, whose parts would pass for words."""
        return re.sub(r"https?://\S+", "", re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", self.content))


@dataclass(frozen=True, eq=False)
class Statement:
    """The figures of one kind in one clause, such as both ends of opening hours."""

    text: ComparedText
    mention: Mention
    figures: tuple[Fact, ...]
    cases: frozenset[Key]  # Its other facts, such as a weekday or a year, which say when it applies.
    own: Words  # Leaves out the words of its other facts: "Monday to Friday" does not say what is open.

    @cached_property
    def about(self) -> Words:
        return self.own | self.mention.heading

    @cached_property
    def held(self) -> frozenset[Key]:
        return frozenset(key for figure in self.figures for key in figure.holds)

    def is_held_by(self, other: "Statement") -> bool:
        return all(other.held.intersection((*each.needs, each.loosely)) for each in self.figures)


def statements(desk: Desk, text: ComparedText) -> list[Statement]:
    clauses = defaultdict(list)
    for mention in facts.mentions(desk, text.title, text.words):
        clauses[mention.sentence, mention.clause, mention.kind].append(mention)
    found = []
    for (_, clause, _), mentions in clauses.items():
        figures = tuple(mention.fact for mention in mentions)
        others = [fact for fact in facts.stated(desk, f"{text.title}; {clause}") if fact not in figures]
        cases = frozenset(key for fact in others for key in fact.holds if key[0] in _CASES)
        days = (fact.text for fact in others if any(key[0] == "weekday" for key in fact.holds))
        own = mentions[0].subject - facts.subject(desk, " ".join(days))
        if len(own) <= _MOST_WORDS:
            found.append(Statement(text, mentions[0], figures, cases, own))
    return found


def disagreeing(said: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    groups = defaultdict(list)
    for statement in said:
        groups[statement.text.language, statement.text.region, statement.mention.kind].append(statement)
    texts = {(statement.text.id, word) for statement in said for word in statement.about}
    counts, total = Counter(word for _, word in texts), len({id for id, _ in texts})
    weights = {word: math.log(1 + (total + 1) / count) for word, count in counts.items()}
    for group in groups.values():
        by_text = defaultdict(list)
        for statement in group:
            by_text[statement.text.id].append(statement)
        pairs = []
        for one, other in _candidates(group, weights):
            if _differ(one, other) and _same_thing(one, other, weights):
                # An article that also gives the other's figure for this thing tells of a change or a choice.
                echoed = (
                    first.is_held_by(each)
                    and len(each.about & first.own) >= min(_LEAST_WORDS, len(first.own))
                    for first, second in ((one, other), (other, one))
                    for each in by_text[second.text.id]
                )
                if not any(echoed):
                    pairs.append((one, other))
        yield from _without_varying(pairs)


def _without_varying(pairs: list[tuple[Statement, Statement]]) -> list[tuple[Statement, Statement]]:
    """Drop wordings that come with three or more figures: "send a cheque for" has no single subject."""
    rivals = defaultdict(set)
    for one, other in pairs:
        rivals[one].add(other.held)
        rivals[other].add(one.held)
    return [(one, other) for one, other in pairs if len(rivals[one]) == len(rivals[other]) == 1]


def _candidates(group: list[Statement], weights: Weights) -> Iterator[tuple[Statement, Statement]]:
    """Pairs that share a rare word, and of which one has a word that the other cannot do without."""
    by_word = defaultdict(set)
    for number, statement in enumerate(group):
        for word in statement.about:
            by_word[word].add(number)
    pairs = set()
    for number, one in enumerate(group):
        near = set[int]().union(*(by_word[word] for word in one.about if len(by_word[word]) <= _RARE))
        for word in _weightiest(one.own, weights):
            others = (n for n in near & by_word[word] if group[n].text.id != one.text.id)
            pairs |= {(min(number, n), max(number, n)) for n in others}
    return ((group[first], group[second]) for first, second in sorted(pairs))


def _weightiest(words: Words, weights: Weights) -> Iterator[str | Kind]:
    """A statement that has none of these cannot have the share `_CLOSER` of `words`."""
    spare = (1 - _CLOSER) * sum(weights[word] for word in words)
    for word in sorted(words, key=weights.__getitem__, reverse=True):
        yield word
        spare -= weights[word]
        if round(spare, 9) < 0:
            return


def _differ(one: Statement, other: Statement) -> bool:
    # A moment is not compared with a span: breakfast at 9 agrees with being open from 8 to 4.
    alike = len(one.figures) == len(other.figures) or one.mention.kind not in (("time",), ("date",))
    return alike and not (one.is_held_by(other) or other.is_held_by(one))


def _same_thing(one: Statement, other: Statement, weights: Weights) -> bool:
    def share(words: Words, within: Words) -> float:
        return sum(weights[word] for word in words & within) / sum(weights[word] for word in words)

    shared = (one.own & other.about) | (other.own & one.about)
    # One word will do when neither says anything else: "The office is open from 9 to 5."
    if (
        (len(shared) < _LEAST_WORDS and one.own != other.own)
        or not (one.own and other.own)
        or _tell_apart(one, other)
    ):
        return False
    # A few words can meet by chance, unless a heading shows that the articles are on one subject.
    if len(shared) <= _LEAST_WORDS + 1 and shared.isdisjoint(one.mention.heading | other.mention.heading):
        return False
    fewest = min(len(one.own), len(other.own))
    further, closer = sorted((share(one.own, other.about), share(other.own, one.about)))
    return closer >= _CLOSER and further >= (_FURTHER if fewest <= _LEAST_WORDS else _FURTHER_OF_MANY)


def _tell_apart(one: Statement, other: Statement) -> bool:
    """Whether they name different cases of one sort: two weekdays, two years, or adults and children."""

    def sorts(statement: Statement) -> dict[object, set[object]]:
        named: dict[object, set[object]] = defaultdict(set)
        for case in (*statement.cases, *statement.own):
            if isinstance(case, tuple):
                named[case[0]].add(case)
        return named

    # A price for students is not the price for everybody.
    unmatched = (one.own - other.about) | (other.own - one.about)
    if one.mention.kind == ("amount",) and any(
        isinstance(each, tuple) and each[0] != TERM for each in unmatched
    ):
        return True
    mine, theirs = sorts(one), sorts(other)
    return any(mine[sort].isdisjoint(theirs[sort]) for sort in mine.keys() & theirs.keys())
