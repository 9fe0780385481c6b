"""What a question insists on: Hall C and not Hall A, non-members and not members, this year and not last.

Such passages are near copies of one another, so no measure of likeness tells them apart.
"""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise

from shared.core.desk import Desk
from shared.knowledge.lexicon import related, telling
from shared.search import dates
from shared.search.index import IndexedText
from shared.search.postings import Postings
from shared.text.grammar import Grammar, rules
from shared.text.tokeniser import search_form, search_words

_TAG = r"([A-Z]|\d{1,3}[A-Z]?)(?![\w'’]|[.,:]\d)"
_TYPED_NAME = re.compile(rf"\b([A-Z]{{3,}})(?=[ -]{_TAG})", re.IGNORECASE)
_WRITTEN_NAME = re.compile(rf"\b([A-Z][A-Za-z]{{2,}})[ -]{_TAG}")
_NEGATION_REACH = 3
_A_THING = 0.95  # How specific a word must be to name such a thing.
_SYNONYM = 0.55


@dataclass(frozen=True, slots=True)
class Constraints:
    names: frozenset[tuple[str, str]]  # Such as ("hall", "c").
    terms: frozenset[str]
    negated: frozenset[str]  # The terms that are negated: "bring" in "what not to bring".
    excluded: frozenset[str]  # Negated terms for what the asker is not: "member" in "non-member".
    years: frozenset[int]
    days: tuple[date, ...]  # The days meant by "this weekend" and the like.
    only_days: bool  # It asks what is on then, and names no subject.


def read(desk: Desk, grammar: Grammar, text: str, today: date) -> Constraints:
    calendar = dates.calendar(desk, grammar.language)
    names = set()
    for found in _TYPED_NAME.finditer(text):
        noun, tag = search_form(found[1]), found[2]
        is_word = tag in ("a", "i", "I") and bool(search_words(text[found.end() + 2 :]))
        if not (is_word or noun in grammar.stop_words or noun in calendar.months):
            names.add((grammar.stems([noun])[0], tag.lower()))
    words = search_words(text)
    years, days, rest = calendar.asked(words, today)
    happening = set(rules(desk, grammar.language).get("happening", "").split())
    only_days = bool(days) and not happening.isdisjoint(rest) and set(rest) <= grammar.stop_words | happening
    terms, negated, excluded = polarity(grammar, text)
    return Constraints(frozenset(names), terms, negated, excluded, frozenset(years), days, only_days)


def polarity(grammar: Grammar, text: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """A text's specific terms, those of them that it negates, and those that it excludes."""
    terms, negated, excluded = set[str](), set[str](), set[str]()
    for clause in re.split(r"[.,;:?!|\n]", text):
        words = grammar.words(clause)[:: -1 if grammar.negation_follows else 1]
        reach, said = 0, ""
        for word, stem in zip(words, grammar.stems(words), strict=True):
            if word in grammar.negations:
                reach, said = _NEGATION_REACH, word
            elif word in grammar.stop_words:
                reach, said = reach - 1, f"{said} {word}"
            else:
                terms.add(stem)
                if reach > 0:
                    negated.add(stem)
                    if said in grammar.exclusions:
                        excluded.add(stem)
                reach = 0
    return frozenset(terms), frozenset(negated), frozenset(excluded)


_polarity_of_written = lru_cache(4096)(polarity)  # Articles come again, but questions seldom do.


def agreement(asked: Constraints, grammar: Grammar, label: str, text: str) -> int:
    """1 if a passage is about the very thing asked, -1 if it is about its sibling, and else 0.

    `label` is the passage's title and headings.
    """
    verdicts = [negation(asked, grammar, label, text)]
    if asked.names:
        verdicts.append(_names(asked, grammar, f"{label}\n{text}"))
    if asked.years:
        verdicts.append(_years(asked, label, text))
    return -1 if -1 in verdicts else max(verdicts)


def is_swapped(words: list[str], postings: Postings, text: IndexedText) -> bool:
    """Whether the title has another thing in the place of one that the article never mentions.

    That is how "cricket club" differs from "chess club", and "renew my passport" from "renew my card".
    """
    grammar = postings.grammar
    if grammar.language != "en" or len(text.labels) > 1:  # Only English tells a synonym from another thing.
        return False
    ours, asked, implied = _things(grammar, " ".join(words))
    theirs, titled, _ = _things(grammar, text.title)
    if len(others := set(titled) - {*asked, *implied}) != 1:
        return False
    [other] = others
    for step in (1, -1):
        beside = dict(pairwise(titled[::step]))
        for (shared, term), word in zip(pairwise(asked[::step]), ours[::step][1:], strict=True):
            if beside.get(shared) == other and telling(word) >= _A_THING <= telling(
                theirs[titled.index(other)]
            ):
                mentioned = any(
                    postings.article_of[place] == text.article for place in postings.occurrences(term)
                )
                if not mentioned and (related(term) or {}).get(other, 0) < _SYNONYM:
                    return True
    return False


@lru_cache(256)
def _things(grammar: Grammar, text: str) -> tuple[list[str], list[str], list[str]]:
    """The words that may name a thing, their stems, and the stems that the text implies."""
    words = search_words(text)
    named = [word for word in words if word.isalpha() and word not in grammar.stop_words]
    implied = [one for word in words for one in grammar.implied.get(word, ())]
    return named, grammar.stems(named), grammar.stems(implied)


def negation(asked: Constraints, grammar: Grammar, label: str, text: str = "") -> int:
    terms, negated, excluded = _polarity_of_written(grammar, label)
    if asked.negated & negated:
        return 1
    if excluded & asked.terms:
        return -1
    kinds = asked.excluded & terms
    return -1 if kinds and not kinds & _polarity_of_written(grammar, text)[1] else 0


def _names(asked: Constraints, grammar: Grammar, text: str) -> int:
    written = {
        (grammar.stems([search_form(noun)])[0], tag.lower()) for noun, tag in _WRITTEN_NAME.findall(text)
    }
    if asked.names & written:
        return 1
    for noun, tag in asked.names:
        has_sibling = any(noun == other and tag.isalpha() == mark.isalpha() for other, mark in written)
        # "Halls A, B and C" names Hall C too.
        if has_sibling and not re.search(rf"(?<![\w.,]){tag.upper()}(?![\w'’]|[.,]\d)", text):
            return -1
    return 0


def _years(asked: Constraints, label: str, text: str) -> int:
    if about := dates.years_in(label):
        return 1 if asked.years & about else 0 if asked.years & dates.years_in(text) else -1
    return int(bool(asked.years & dates.years_in(text)))
