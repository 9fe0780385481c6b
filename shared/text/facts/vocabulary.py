"""The words that figures are made of, and a text as a row of tokens that each have one of these roles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple
from unicodedata import category

from shared.core.errors import Invalid
from shared.text.facts.kinds import Kinds
from shared.text.rules import Tables, listed
from shared.text.tokeniser import LETTER, WORD_END, WORD_START, fold, unquoted

# A role is one letter, so that the shape of a fact can be a regular expression over a text's roles.
NUMBER, CLOCK, ORDINAL = "N", "T", "O"
SPELT, SCALE, SCALE_FIRST, MULTIPLIER = "n", "x", "y", "m"  # Parts of numbers: numerals.py joins them.
CURRENCY, UNIT, UNIT_FIRST, MONTH, WEEKDAY, HALF_DAY = "C", "U", "V", "M", "W", "H"
HALF_DAY_FIRST = "F"
WORD, NAME, COMMON, STOP = "w", "P", "c", "."

# Where a word is in two lists, the first role wins, except that a unit needs a number before it.
_VALUED = {
    "units": UNIT,
    "numbers": SPELT,
    "scales": SCALE,
    "scales_first": SCALE_FIRST,
    "multipliers": MULTIPLIER,
    "ordinals": ORDINAL,
    "currencies": CURRENCY,
    "units_first": UNIT_FIRST,
    "months": MONTH,
    "weekdays": WEEKDAY,
    "half_days": HALF_DAY,
    "half_days_first": HALF_DAY_FIRST,
    "hours": "Z",  # noon
    "periods": "E",  # weekly
    "spans": "G",  # a week
    "minutes_first": "K",  # half past
    "streets": "S",  # Road
    "streets_first": "J",  # Jl.
}
_PLAIN = {
    "clock_first": "K",
    "clock": "Q",
    "to": "R",
    "until": "u",
    "and": "A",
    "of": "D",
    "listing": "L",
    "step": "I",
}
_FOLLOWS_NUMBER = {SPELT, NUMBER, SCALE}
_TOKEN = re.compile(rf"\d\d?:\d\d(?::\d\d)?(?!\d)|\d+(?:[.,]\d+)*|{LETTER}+|\n|[^\s']")
_MARKS = {",": ",", "-": "R", "|": "|", "\n": "\n"}


class Token(NamedTuple):
    role: str
    word: str
    value: Any
    start: int
    end: int


class Vocabulary:
    def __init__(self, tables: Tables) -> None:
        self.endings = listed(tables, "endings")
        self.calling_codes = listed(tables, "calling_code")
        self.month_first = any(table.get("month_first") for table in tables.values())
        self._common = listed(tables, "common")
        negating = listed(tables, "negating")
        self.unspecific = (self._common - negating) | listed(tables, "unspecific")
        self.referring = listed(tables, "referring_words")
        self.clause_break = _clause_break(listed(tables, "joining"))
        self.statement_break = _any_of(listed(tables, "joining") | listed(tables, "concluding"), ";")
        self.comparing = negating | listed(tables, "comparing")
        self.today = _any_of(_separated(tables, "today"))
        self.limiting = _any_of(_separated(tables, "limiting"))
        self.rates = _any_of(_separated(tables, "rates"))
        self.kinds = Kinds(tables)
        self.capitalised = listed(tables, "capitalised")
        self.ordinal_endings = listed(tables, "ordinal_endings")
        self.lookalikes = listed(tables, "lookalikes")
        self._token = _token_pattern(tables)
        self._meanings: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        self._longest: dict[str, int] = {}
        for table in tables.values():
            for term, role, value in _inflected(table):
                parts = self._token.findall(fold(term))
                self._meanings[" ".join(parts)].append((role, value))
                self._longest[parts[0]] = max(len(parts), self._longest.get(parts[0], 0))

    def tokens(self, text: str) -> list[Token]:
        found = list(self._token.finditer(text))
        lowered = [match[0].lower() for match in found]
        tokens: list[Token] = []
        index = 0
        while index < len(found):
            word, length, meaning = lowered[index], 1, None
            start, end = found[index].span()
            if word in self._longest:
                previous = tokens[-1].role if tokens else STOP
                for length in range(min(self._longest[word], len(found) - index), 0, -1):
                    if meaning := self._meaning(" ".join(lowered[index : index + length]), previous):
                        end = found[index + length - 1].end()
                        break
                if word in self.capitalised and text[start].islower() and not _ends_date(lowered, index):
                    meaning, length, end = None, 1, found[index].end()
            role, value = meaning or self._unlisted(word, text[start])
            tokens.append(Token(role, word, value, start, end))
            index += length
        return tokens

    def _meaning(self, term: str, previous: str) -> tuple[str, Any] | None:
        meanings = self._meanings.get(term)
        if meanings is None:
            return None
        if meanings[0][0] == UNIT and previous not in _FOLLOWS_NUMBER:
            return meanings[-1]
        return meanings[0]

    def _unlisted(self, word: str, initial: str) -> tuple[str, Any]:
        if word in self._common:
            return COMMON, None
        if initial.isalpha():
            return NAME if initial.isupper() else WORD, None
        if initial.isdecimal():
            return CLOCK if ":" in word else NUMBER, None
        if category(initial) == "Sc":
            return CURRENCY, initial
        return _MARKS.get(initial, STOP), None


def _clause_break(joining: frozenset[str]) -> re.Pattern[str]:
    """After a comma, though not that of "March 5, 2027", and before "and" unless it is "5 and 6 March"."""
    joins = "|".join(map(re.escape, sorted(joining)))
    return re.compile(rf"(?<=[,;] )(?!\d{{4}}\b)|(?<!\b\d)(?<!\b\d\d)(?= (?:{joins}) )")


def _separated(tables: Tables, name: str) -> list[str]:
    terms = (term for table in tables.values() for term in table.get(name, "").split(","))
    return list(filter(None, (unquoted(term).strip() for term in terms)))


def _any_of(terms: Iterable[str], *marks: str) -> re.Pattern[str]:
    whole = "|".join(map(re.escape, sorted(terms))) or "(?!)"
    return re.compile("|".join([f"{WORD_START}(?:{whole}){WORD_END}", *marks]), re.IGNORECASE)


def _ends_date(words: list[str], index: int) -> bool:
    """So "on 5 may." is a date, and "5 may come" is not."""
    return words[index - 1][0].isdecimal() and not "".join(words[index + 1 : index + 2]).isalpha()


def _inflected(table: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Each term, and those that take an ending with it too: "Inrinniah"."""
    endings = table.get("figure_endings", "").split()
    for term, role, value in _terms(table):
        yield term, role, value
        if role in (ORDINAL, WEEKDAY, "Z"):
            for ending in endings:
                yield term + ending, role, value


def _terms(table: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for name, role in _VALUED.items():
        for value, terms in table.get(name, {}).items():
            if role in (UNIT, UNIT_FIRST, "E", "G") and not re.fullmatch(r"\d+ \w+", value):
                raise Invalid(f'In the rules for {name}, write {value!r} as a size and a unit: "12 month".')
            meaning = Decimal(value) if value[0].isdigit() and " " not in value else value
            for term in filter(str.strip, terms.split(",")):
                yield term, role, meaning
    for name, role in _PLAIN.items():
        for term in filter(None, table.get(name, "").split(",")):
            yield term, role, None


def _token_pattern(tables: Tables) -> re.Pattern[str]:
    """Cuts "zangasawmli" into its parts, since Mizo writes a number as one word as often as several."""
    terms = {
        fold(term).strip()
        for table in tables.values()
        if "scales_first" in table
        for term, role, _ in _terms(table)
        if role in (SCALE_FIRST, MULTIPLIER, SPELT)
    }
    if not terms:
        return _TOKEN
    part = "|".join(sorted(filter(str.isalpha, terms), key=len, reverse=True))
    ending = "|".join(map(re.escape, listed(tables, "figure_endings")))
    return re.compile(rf"(?:{part})(?=(?:{part}){{0,8}}(?:{ending})?\b)|{_TOKEN.pattern}", re.IGNORECASE)
