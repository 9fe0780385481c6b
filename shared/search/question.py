"""The first step of a search: a message is mended, cut into its questions, and looked up word by word."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from shared.knowledge.lexicon import lexicon
from shared.search import constraints, dates
from shared.search.constraints import Constraints
from shared.search.expansion import Expander
from shared.search.index import Index
from shared.search.postings import Word
from shared.search.spelling import Corrector
from shared.text.detect import language_of
from shared.text.grammar import Grammar, grammar, rules
from shared.text.tokeniser import search_words

_CHARACTERS = 2000
_EARLIER_CHARACTERS = 500
_MOST_WORDS = 100  # Limits on a message. More would slow a search without improving it.
_SHORT = 3  # A question with at most this many content words may be a follow-up.

History = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Query:
    text: str
    language: str  # The language to reply in. The text may be in another.
    history: History = ()  # Role ("user" or "assistant") and text, oldest first.


@dataclass(frozen=True, slots=True)
class Expanded:
    """A text's words, as they may appear in the passages of one language."""

    language: str
    words: list[str]
    meant: list[Word]  # The words that are not stop words.


@dataclass(frozen=True, slots=True)
class ParsedQuestion:
    text: str
    in_context: str  # With the previous question in front, if it may be a follow-up.
    grammar: Grammar
    words: list[str]
    message: list[Expanded]
    earlier: list[list[Expanded]]
    constraints: Constraints
    wants: frozenset[str]  # The kinds of fact that it asks for, such as "amount".
    understood: bool  # The embedding model knows its language.
    to_embed: tuple[str, ...]  # `text` and any `in_context`, glossed in English unless understood.

    @property
    def refers(self) -> bool:
        return not self.grammar.referring_words.isdisjoint(self.words)


class Parser:
    def __init__(self, index: Index, today: date, embedded: Collection[str], *, whole: bool) -> None:
        """`embedded` holds the languages that the embedding model understands."""
        self._index, self._desk, self._today, self._embedded = index, index.desk, today, embedded
        self._expander = cache(
            lambda source, target: Expander(index.desk, source, index.postings[target], whole=whole)
        )
        self._corrector = cache(lambda language: Corrector(index.desk, language, index))

    def parse(self, query: Query) -> list[ParsedQuestion]:
        """One question, or two when the message asks two things."""
        typed = query.text[:_CHARACTERS]
        language = language_of(self._desk, typed, query.language)
        typed = grammar(self._desk, language).repair(typed)
        is_label = tuple(search_words(typed)) in self._index.labels
        text = typed if is_label else self._corrector(language).mend(typed)
        if not is_label and (two := _split(text, rules(self._desk, language))):
            first = self._question(two[0], language, query.history)
            return [first, self._question(two[1], language, [*query.history, ("user", two[0])])]
        return [self._question(text, language, query.history)]

    def _question(self, text: str, language: str, history: History) -> ParsedQuestion:
        own, language_rules = grammar(self._desk, language), rules(self._desk, language)
        wants, in_context = _wants(search_words(text), language_rules), self._in_context(text, own, history)
        # "How much is it?" has no subject of its own, so alone it would match any other "How much is…".
        is_bare = (own.stop_words | own.implied.keys()).issuperset(search_words(text))
        if in_context and is_bare and tuple(search_words(text)) not in self._index.labels:
            text = in_context
        words = search_words(text)
        del words[_MOST_WORDS // 2 : -_MOST_WORDS // 2]  # The question is at one end or the other.
        earlier = [self._skim(turn, language) for turn in _earlier_turns(history)]
        asked = constraints.read(self._desk, own, text, self._today)
        # Keep the stop words of a message that has no other words, unless it is a follow-up.
        stop_words = frozenset() if own.stop_words.issuperset(words) and not earlier else own.stop_words
        stop_words -= {tag for _, tag in asked.names if tag not in "ai"}
        sought = dates.calendar(self._desk, language).words_for(asked.days) if asked.only_days else words
        story = _story(text, language_rules)
        message = [
            Expanded(target, words, self._expander(language, target).expand(sought, stop_words, story))
            for target in self._index.postings
        ]
        understood = language in self._embedded
        to_embed = tuple(
            one if understood or language == "en" else lexicon(self._desk, language).gloss(one) or one
            for one in filter(None, (text, in_context))
        )
        return ParsedQuestion(
            text, in_context, own, words, message, earlier, asked, wants, understood, to_embed
        )

    def _in_context(self, text: str, own: Grammar, history: History) -> str:
        """The text with the previous question in front, and the one before that if it too was a follow-up."""
        texts = [text]
        for earlier in [said for role, said in history if role == "user"][:-3:-1]:
            words = set(search_words(texts[0]))
            most = (_SHORT if len(texts) == 1 else 0) + 2 * bool(own.referring_words & words)
            if len(words - own.stop_words) > most:
                break
            texts.insert(
                0, self._corrector(own.language).mend(own.repair(earlier[-_EARLIER_CHARACTERS // 2 :]))
            )
        return " ".join(texts) if len(texts) > 1 else ""

    def _skim(self, text: str, expected: str) -> list[Expanded]:
        language, postings = language_of(self._desk, text, expected), self._index.postings
        words = grammar(self._desk, language).words(text)
        translated = language in postings and len(postings[language].article_lengths) == len(
            self._index.articles
        )
        return [
            Expanded(target, words, self._expander(language, target).skim(words))
            for target in ([language] if translated else postings)
        ]


def _wants(words: list[str], language_rules: dict[str, Any]) -> frozenset[str]:
    line = f"^ {' '.join(words)} $"
    return frozenset(
        kind
        for kind, phrases in language_rules.get("asks_for", {}).items()
        if any(f" {phrase} " in f" {line} " for phrase in phrases.split(", "))
    )


def _story(text: str, language_rules: dict[str, Any]) -> set[str]:
    """The words that only lead up to a closing question. Its answer need not have them."""
    *before, last = re.split(r"(?<=[.!,])\s+", text.strip())
    asked = search_words(last)
    opens = (
        language_rules.get("question_word_leads")
        and asked[:1]
        and asked[0] in language_rules["question_words"].split()
    )
    return set(search_words(" ".join(before))) - set(asked) if opens else set()


def _earlier_turns(history: History) -> list[str]:
    """The last question, the last reply, and the turns before those together."""
    asked = [text[:_EARLIER_CHARACTERS] for role, text in history if role == "user"]
    replied = [text[:_EARLIER_CHARACTERS] for role, text in history if role != "user"]
    texts = [*asked[-1:], *replied[-1:], "\n".join(asked[-3:-1] + replied[-2:-1])]
    return [text for text in texts if text.strip()]


def _split(text: str, language_rules: dict[str, Any]) -> tuple[str, str] | None:
    """At a question mark or an "and", when there is a question on each side of it."""
    asking = set(language_rules.get("question_words", "").split())
    joins = "|".join(map(re.escape, language_rules.get("also", "").split())) or "$^"
    leads = language_rules.get("question_word_leads", False)
    for cut in re.finditer(rf"(?:\?|,?\s+(?:{joins})\b|\s&)(?:[\s,]+(?:{joins})\b)*[\s,]+", text, re.I):
        first, second = text[: cut.start()], text[cut.end() :]
        opening, rest = search_words(re.split(r"[.!]\s", first)[-1]), search_words(second)
        if min(len(opening), len(rest)) >= 3 and all(
            not asking.isdisjoint(words[:1] if leads else words) for words in (opening, rest)
        ):
            return first + "?", second
    return None
