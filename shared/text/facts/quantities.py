"""Amounts, lengths of time and plain numbers. What a number counts is part of the fact."""

from collections.abc import Iterator
from decimal import Decimal

from shared.text.facts.dates_and_times import is_year
from shared.text.facts.fact import Fact, Key
from shared.text.facts.vocabulary import CURRENCY, NAME, NUMBER, UNIT, UNIT_FIRST, WORD, Token

_YEAR = "12 month"


def amounts(text: str, tokens: list[Token], after: list[Token]) -> Iterator[Fact]:
    """From "₹500", "500 rupees" or "₹1-2 lakh". "₹500 a month" is not "₹500 a year"."""
    per = after[1:] if after and after[0].word == "/" else after[:1]
    unit = next((token.value for token in per if token.role in (UNIT, "E", "G")), None)
    numbers = [token for token in tokens if token.role == NUMBER]
    for currency in {token.value for token in tokens if token.role == CURRENCY}:
        for value in _values(numbers):
            fact = amount(text, currency, value)
            if unit:
                rate, rated = ("rate", currency, value, unit), ("rated", currency, value)
                fact = Fact(text, [rate], [*fact.holds, rate, rated], fact.needs[0], rated)
            yield fact


def amount(text: str, currency: str, value: Decimal) -> Fact:
    key = ("amount", currency, value)
    return Fact(text, [key], [key, ("number", value)])


def measures(text: str, tokens: list[Token]) -> Iterator[Fact]:
    """From "2 working days", "10%" or "thla 6"."""
    unit = next(token for token in tokens if token.role in (UNIT, UNIT_FIRST))
    numbers = [token for token in tokens if token.role == NUMBER]
    between = [token.word for token in tokens if token.role in (WORD, NAME)]
    for token, value in zip(numbers, _values(numbers), strict=True):
        if is_year(token):
            yield number(text, token, None)
            continue
        keys = [measure(unit.value, value), *(("count of", value, word) for word in between[:1])]
        needs = [*keys, ("each", unit.value)] if value == 1 else keys
        measured: Key = ("measures in", unit.value)
        # An age is often written with no unit, beside lengths of time that have one.
        unless = () if unit.value == _YEAR else measured
        yield Fact(text, needs, [*keys, measured, ("number", value)], ("bare", value), unless)


def period(text: str, token: Token) -> Fact:
    """To say "a week" is a claim, while "weekly" and "the week" only support one."""
    each: Key = ("each", token.value)
    return Fact(text, [each, measure(token.value, 1)] if token.role == "G" else [], [each])


def measure(unit: str, value: Decimal | int) -> Key:
    """A unit is written "12 month" in the rules, so that a year and twelve months are equal."""
    size, base = unit.split()
    return "measure", base, value * int(size)


def number(text: str, token: Token, following: Token | None) -> Fact:
    """Only a number that counts nothing may stand for an amount: "500 members" is not ₹500."""
    value = token.value
    holds: list[Key] = [("number", value)]
    if following and following.role in (WORD, NAME, "L") and not is_year(token):
        exact, loose, counted = (
            ("count of", value, following.word),
            ("count", value),
            ("counts", following.word),
        )
        return Fact(text, [exact, ("bare", value)], [*holds, exact, loose, counted], loose, counted)
    return Fact(text, holds, [*holds, ("bare", value)])


def _values(numbers: list[Token]) -> list[Decimal]:
    values: list[Decimal] = [token.value for token in numbers]
    # In "1-2 lakh" the scale serves both ends.
    digits, _, scale = numbers[-1].word.partition(" ")
    if len(values) == 2 and scale and digits.isdecimal() and values[0] < int(digits):
        values[0] *= values[1] / int(digits)
    return values
