"""Finding each fact in a row of tokens by its shape. The roles' letters are in vocabulary.py."""

import re
from collections.abc import Iterator

from shared.text.facts import dates_and_times, quantities
from shared.text.facts.digits import phone_fact
from shared.text.facts.fact import Fact, Key, exactly
from shared.text.facts.numerals import CODE, joined
from shared.text.facts.vocabulary import CLOCK, CURRENCY, NAME, NUMBER, ORDINAL, WORD, Token, Vocabulary

# Within these shapes a number has a narrower role: Y could be a year, h an hour or a day, d only a day.
_N = "[NYdh]"
_DAY = "[dhO]"
_TIME = "(?:FK?[Th]|H?KH?[Th]Q?H?|TQ?H?|hQH?|hH|Z)Q?"
_SHAPES = re.compile(
    "|".join(
        f"(?P<{name}>{shape})"
        for name, shape in {
            "step": "I[dh]",
            "amounts": f"C{_N}(?:R{_N}(?![wPUHMC]))?(?:C(?!{_N}))?|{_N}(?:R{_N})?C(?!{_N})",
            "times": f"{_TIME}(?:[Ru](?:{_TIME}|h(?![wPUM])))?|h[RuA]{_TIME}",
            "dates": f"(?:V?{_DAY}[RuA])?V?{_DAY}D?M(?:,?[VD]?Y)?"
            f"|M(?:(?:[VD]{{1,2}}{_DAY}|{_DAY}(?![UHQ]))(?:[Ru]V?{_DAY}(?![UHQM])|AV?{_DAY}(?![UHQMw]))?)?(?:,?[VD]?Y)?",
            "weekdays": "(?:O[RA])?OW|W(?:[Ru]W|O(?![DM]))?",
            "measures": f"{_N}(?:[RA]{_N})?R?[wP]{{0,2}}U|V{_N}(?:R{_N})?(?![UC])",
            "street": f"(?:[{_N[1:-1]}X],?)?P{{1,3}}S|JP{{1,3}}",
            "period": "(?<=[c.])U|E|G",
            "number": f"{_N}|[OX]",
        }.items()
    )
)
_READERS = {
    "times": dates_and_times.times,
    "dates": dates_and_times.dates,
    "weekdays": dates_and_times.weekdays,
    "measures": quantities.measures,
}
_SHORTEST_CODE = 6
_LONGEST_LIST = 10


def find(text: str, vocabulary: Vocabulary) -> Iterator[Fact]:
    tokens = joined(vocabulary.tokens(text), vocabulary)
    roles = "".join(_narrowed(token) if token.role == NUMBER else token.role for token in tokens)
    for match in _SHAPES.finditer(roles):
        start, end = match.span()
        run = tokens[start:end]
        written = text[run[0].start : run[-1].end]
        if match.lastgroup == "amounts":
            yield from quantities.amounts(written, run, tokens[end : end + 2])
        elif match.lastgroup in _READERS:
            # The capital in "May I help?" does not make it the month.
            opens = len(run) == 1 and roles[start - 1 : start] in ".\n"
            if not (opens and run[0].word in vocabulary.capitalised):
                yield from _READERS[match.lastgroup](written, run)
        elif match.lastgroup == "street":
            yield from _street(written, run)
        elif match.lastgroup == "period":
            yield quantities.period(written, run[0])
        elif match.lastgroup == "number":
            yield _named(_number(written, tokens, roles, start, vocabulary), text, tokens, start)
    if "|" in roles:
        yield from _priced_cells(tokens)


def _narrowed(token: Token) -> str:
    if dates_and_times.is_year(token):
        return "Y"
    if token.value <= 24 and ("." not in token.word or token.word[-3:-2] == "."):
        return "h"
    return "d" if token.value <= 31 and token.value == int(token.value) else NUMBER


def _number(written: str, tokens: list[Token], roles: str, index: int, vocabulary: Vocabulary) -> Fact:
    token = tokens[index]
    if token.role == CODE:
        return exactly(written, "code", token.word)
    following = tokens[index + 1] if index + 1 < len(tokens) else None
    fact = quantities.number(written, token, None if token.role == ORDINAL else following)
    if not written[0].isdecimal():
        # "One of", "the first" and "two ways" are the writer's own words, not the documents' figures.
        lists = token.value <= _LONGEST_LIST and "L" in roles[max(index - 1, 0) : index + 3]
        if token.role == ORDINAL or token.value == 1 or lists:
            return Fact(written, [], [key for key in fact.holds if key[0] != "bare"])
        return fact
    other: Fact | None = None
    if written.isdecimal() and len(written) >= _SHORTEST_CODE:
        other = phone_fact(written, vocabulary)
    elif roles[index] == "h" and "." in written:
        other = next(
            dates_and_times.times(written, [token._replace(role=CLOCK, word=written.replace(".", ":"))])
        )
    return fact._replace(needs=fact.needs + other.needs, holds=fact.holds + other.holds) if other else fact


def _named(fact: Fact, text: str, tokens: list[Token], index: int) -> Fact:
    """The 1 of "Form M-1" is part of a name: no other 1 supports it, and it supports no quantity."""
    token = tokens[index]
    hyphen = tokens[index - 1].word == "-"
    if index <= hyphen or (name := tokens[index - 1 - hyphen]).role not in (NAME, WORD):
        return fact
    code: Key = ("code", name.word, token.word)
    if name.role == NAME and name.end + hyphen == token.start and len(token.word) < _SHORTEST_CODE:
        return Fact(text[name.start : token.end], [code], [code, ("number", token.value)])
    return fact._replace(needs=fact.needs and [*fact.needs, code], holds=[*fact.holds, code])


def _street(written: str, run: list[Token]) -> Iterator[Fact]:
    """A street is known by its kind and the word next to that, which leaves out the words before "Visit"."""
    kind, name = (run[0], run[1]) if run[0].role == "J" else (run[-1], run[-2])
    street: Key = ("street", kind.value, name.word)
    if run[0].role in (NUMBER, CODE):
        house = (*street, run[0].word)
        yield Fact(written, [house], [street, house, ("number", run[0].value)])
    else:
        yield exactly(written, *street)


def _priced_cells(tokens: list[Token]) -> Iterator[Fact]:
    """Under the heading "Fee (₹)", a cell that says 500 holds ₹500."""
    currencies: dict[int, str] = {}
    column = 0
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], tokens[-1]], strict=False):
        column += before.role == "|"
        if token.role == "\n":
            column = 0
            if after.role == "\n":
                currencies = {}
        elif token.role == CURRENCY and NUMBER not in (before.role, after.role):
            currencies[column] = token.value
        elif token.role == NUMBER and before.role == "|" and after.role in "|\n" and column in currencies:
            yield Fact("", [], quantities.amount("", currencies[column], token.value).holds)
