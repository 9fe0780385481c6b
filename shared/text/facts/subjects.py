"""What a figure is about, so that the annual fee cannot pass as the fee for life.

Different words do not show that two subjects differ: a "bus" may be a "coach". So a figure counts as
misplaced only when the answer names what the evidence gives another figure for, or a kind that excludes this
figure's own.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from shared.text import sentences
from shared.text.facts.extraction import facts_in
from shared.text.facts.fact import Fact, Key
from shared.text.facts.kinds import TERM, Kind
from shared.text.facts.vocabulary import Vocabulary
from shared.text.tokeniser import plain, words

# Keys that begin differently but are figures of one kind.
_SAME_KIND: dict[object, str] = {"rate": "amount", "clock face": "time"}
_COMPARED = {"amount", "time", "date", "phone"}
_STEM = 6
_LEAD_IN = 7  # One level below Markdown's last heading.

Words = frozenset[str | Kind]


class Mention(NamedTuple):
    kind: Key
    fact: Fact
    clause: str
    subject: Words  # The words of its own clause, or of its table row and column.
    setting: Words = (
        frozenset()
    )  # The words of the title, and what came before it in its sentence or under its heading.
    sentence: str = ""
    # The words of the title, the headings above it and the line that leads into its list.
    heading: Words = frozenset()

    @property
    def about(self) -> Words:
        return self.subject | self.setting


def misplaced(sentence: str, texts: list[str], vocabulary: Vocabulary) -> Iterator[str]:
    """The clauses that give one thing the figure of another."""
    said = list(_in_sentence(sentence, vocabulary))
    held = [mention for text in texts for mention in in_text(text, vocabulary)] if said else []
    for mention in said:
        alike = [other for other in held if other.kind == mention.kind]
        sources = [other for other in alike if _rests_on(mention, other)]
        if not sources:
            continue
        claim = _Claim(mention, sources, vocabulary)
        rivals = [other for other in alike if claim.is_about(other)]
        # "₹5,000 instead of ₹500" gives the right figure too.
        beside = [each for each in said if each.clause == mention.clause and each.kind == mention.kind]
        if any(_rests_on(each, rival) for each in beside for rival in rivals):
            continue
        if rivals or (len(beside) == 1 and all(claim.excludes(each, alike) for each in sources)):
            yield mention.clause


def statement(fact: Fact, sentence: str, vocabulary: Vocabulary) -> str:
    """The part of a sentence that gives this fact: up to the next figure's clause, or to "and" or "but"."""
    clauses = [clause for clause, _ in _clauses(sentence, vocabulary)] or [plain(sentence)]
    parts = (part for clause in clauses for part in vocabulary.statement_break.split(clause))
    return next((part for part in parts if fact.text in part), plain(sentence))


class _Claim:
    """What an answer says that one figure is for, beside the figure's sources in the evidence."""

    def __init__(self, said: Mention, sources: list[Mention], vocabulary: Vocabulary) -> None:
        self._said, self._vocabulary = said, vocabulary
        self._owners: Words = frozenset().union(*(source.about for source in sources))
        own = statement(said.fact, said.clause, vocabulary)
        if not subject_of(own.replace(said.fact.text, " "), vocabulary):
            own = said.clause.partition(own)[0] + own  # "Life membership is popular and costs ₹500."
        head, _, tail = own.partition(said.fact.text)
        # "Unlike life members, you pay ₹500" names a kind without giving it the figure.
        self._plain = vocabulary.comparing.isdisjoint(words(f"{head} {tail.partition(',')[0]}"))
        self._kinds = _kinds(subject_of(f"{head} {tail}", vocabulary))
        # "₹600 a year" is not about the one other price that the evidence happens to call annual.
        self._text = vocabulary.rates.sub(" ", f"{head} {tail}")
        self._own = subject_of(self._text, vocabulary)
        self._whole = (said.subject - _rates(said.clause, vocabulary)) | _kinds(self._own)
        self._fits = any(self._own <= source.about for source in sources)

    def is_about(self, rival: Mention) -> bool:
        # "Renewal is ₹500 a year" is not about a plan "for life, with no renewal".
        clashes = (_groups(self._kinds) & _groups(rival.subject)) - _groups(self._kinds & rival.about)
        if self._fits or clashes or not self._whole:
            return False
        return self._whole <= rival.about or self._names(rival)

    def excludes(self, source: Mention, alike: list[Mention]) -> bool:
        """Whether it gives a price to one kind, and the source only to another of the same group."""
        # A couple with no price of its own may pay the family's, but a year's price is never a lifetime's.
        priced = _kinds(kind for other in alike for kind in other.subject)
        named = (kind for kind in self._kinds if kind in priced or kind[0] == TERM)
        groups = _groups(named) & _groups(source.subject)
        agreed = _groups(self._said.subject & source.about)
        return self._plain and self._said.kind == ("amount",) and bool(groups - agreed)

    def _names(self, rival: Mention) -> bool:
        """Whether it has, among other words, most of those that tell the rival from the figure's owners."""
        telling = rival.subject - self._owners
        named = self._own & telling
        if not (self._plain and named) or len(named) * 2 < len(telling):
            return False
        if ((self._whole & self._owners) | _kinds(self._whole)) - rival.about:
            return False
        if _kinds(named):
            return True
        # "Friends of members" are not members, so ordinary words must open the statement, and be two or more.
        opening = next(
            filter(None, (subject_of(word, self._vocabulary) for word in self._text.split())), named
        )
        return opening <= rival.about and len(self._own & rival.subject) > 1


def _rates(text: str, vocabulary: Vocabulary) -> Words:
    return subject_of(" ".join(vocabulary.rates.findall(text)), vocabulary)


def _kinds(subject: Iterable[str | Kind]) -> frozenset[Kind]:
    return frozenset(each for each in subject if isinstance(each, tuple))


def _groups(subject: Iterable[str | Kind]) -> set[str]:
    return {group for group, _ in _kinds(subject)}


def _rests_on(said: Mention, held: Mention) -> bool:
    return any(key in held.fact.holds for key in (*said.fact.needs, said.fact.loosely))


@lru_cache(maxsize=256)
def in_text(text: str, vocabulary: Vocabulary) -> list[Mention]:
    title = setting = subject_of(text.partition("\n")[0], vocabulary) if "\n" in text else frozenset()
    headings: list[str] = []
    mentions = []
    previous = ""
    above: dict[int, Words] = {0: title}  # The words of the enclosing headings, by level.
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
        around = setting | subject_of(previous, vocabulary) if refers else setting
        heading: Words = frozenset().union(*above.values())
        mentions += [
            mention._replace(setting=mention.setting | around, sentence=sentence, heading=heading)
            for mention in found
        ]
        if level := _level(sentence):
            above = {n: each for n, each in above.items() if n < level} | {
                level: subject_of(sentence, vocabulary)
            }
        elif not sentence.startswith(("|", "-", "* ")):
            above.pop(_LEAD_IN, None)
        previous = sentence
        if not found and not headings:
            setting = (title if sentence.startswith("#") else setting) | subject_of(sentence, vocabulary)
    return mentions


def _level(sentence: str) -> int:
    leads_in = sentence.rstrip("*_").endswith(":")
    return len(sentence) - len(sentence.lstrip("#")) or _LEAD_IN * leads_in


def _in_row(cells: list[str], headings: list[str], vocabulary: Vocabulary) -> Iterator[Mention]:
    row = subject_of(" ".join(cells), vocabulary)
    for cell, heading in zip(cells, headings, strict=False):
        label = subject_of(f"{headings[0]} {cells[0]} {heading}", vocabulary)
        for mention in _in_sentence(cell, vocabulary):
            yield mention._replace(subject=mention.subject | label, setting=row)


def _in_sentence(sentence: str, vocabulary: Vocabulary, *, inherit: bool = False) -> Iterator[Mention]:
    opening: Words = frozenset()
    rate: Words = frozenset()
    for clause, figures in _clauses(sentence, vocabulary):
        rest = clause
        for _, fact in figures:
            rest = rest.replace(fact.text, "\0")
        # In "Entry is €8 for adults and €4 for children", both are the price of entry.
        opening = subject_of(rest.partition("\0")[0], vocabulary) or (opening if inherit else frozenset())
        # A kind may be worded as a figure: "one year", "kum khat".
        subject = opening | subject_of(rest, vocabulary) | _kinds(subject_of(clause, vocabulary))
        # In "₹200 a year for students and ₹600 for others", both are yearly.
        rate = _rates(clause, vocabulary) or frozenset(() if _groups(rate) & _groups(subject) else rate)
        for kind, fact in figures:
            yield Mention(kind, fact, clause.strip(" .,;\n"), subject, rate)


def _clauses(sentence: str, vocabulary: Vocabulary) -> list[tuple[str, list[tuple[Key, Fact]]]]:
    """The sentence cut between its figures. A piece without one joins the next, or else the last."""
    clauses, waiting = [], ""
    for piece in vocabulary.clause_break.split(plain(sentence)):
        waiting += piece
        facts = facts_in(piece, vocabulary)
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


def subject_of(text: str, vocabulary: Vocabulary) -> Words:
    kinds, rest = vocabulary.kinds.take(text)
    specific = (word for word in rest if word not in vocabulary.unspecific and not word.isdecimal())
    return kinds | {word[:_STEM].removesuffix("s") for word in specific}
