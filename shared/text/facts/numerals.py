"""Digits and number words joined into values: 1,00,000, 1 lakh, nuai khat and seratus ribu are one number."""

import re
from decimal import Decimal
from itertools import takewhile

from shared.text.facts.vocabulary import (
    CURRENCY,
    MULTIPLIER,
    NUMBER,
    ORDINAL,
    SCALE,
    SCALE_FIRST,
    SPELT,
    UNIT,
    UNIT_FIRST,
    WORD,
    Token,
    Vocabulary,
)

CODE = "X"  # Digits that are no quantity, such as 2.4.1.

_PARTS = {NUMBER, SPELT, SCALE, SCALE_FIRST, MULTIPLIER}
_EXPECTS_NUMBER = {CURRENCY, UNIT_FIRST, "K"}
_GROUPED = re.compile(r"([1-9]\d{0,2}([,.])(?:\d\d\d?\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"\d+(?:\.\d+|,\d\d?)?")
_LONGEST_NUMBER = 24


def joined(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """The tokens, with each run that spells one number made into one."""
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        if token.role in _PARTS:
            expected = bool(result) and result[-1].role in _EXPECTS_NUMBER
            token, end = _number(tokens, index, expected, vocabulary.ordinal_endings)
            alone = end == index + 1 and not expected and _role(tokens, end) not in (CURRENCY, UNIT)
            if alone and token.word in vocabulary.lookalikes:
                token = token._replace(role=WORD)
        result.append(token)
        index = end
    return result


def _number(tokens: list[Token], start: int, expected: bool, endings: frozenset[str]) -> tuple[Token, int]:
    token = tokens[start]
    if token.role == NUMBER and _digits(token.word) is None:
        return token._replace(role=CODE), start + 1
    if token.role == MULTIPLIER and expected:
        return token._replace(role=NUMBER), start + 1
    terms, end = _sum(tokens, start)
    lone_scale = token.role == SCALE_FIRST and end == start + 1 and not expected
    if not terms or lone_scale:
        return token._replace(role=WORD), start + 1
    role = NUMBER
    after = end + (_word(tokens, end) == "-")
    if token.role == NUMBER and _word(tokens, after) in endings and _touches(tokens, after):
        role, end = ORDINAL, after + 1
    elif token.role == SPELT and _role(tokens, after) == ORDINAL and _fits(terms, tokens[after].value):
        role, end, terms = ORDINAL, after + 1, [*terms, tokens[after].value]
    word = token.word if end == start + 1 else " ".join(part.word for part in tokens[start:end])
    return Token(role, word, sum(terms), token.start, tokens[end - 1].end), end


def _sum(tokens: list[Token], start: int) -> tuple[list[Decimal], int]:
    """The terms of one number, largest first, and where it ends."""
    terms: list[Decimal] = []
    end = start
    while end < min(len(tokens), start + _LONGEST_NUMBER):
        index = end + (bool(terms) and _links(tokens, end, terms))
        token, role = tokens[index], tokens[index].role
        if role == SCALE and not (terms and terms[-1] >= token.value * 10 and index > end):
            smaller = [term for term in terms if term < token.value] or terms[-1:]
            terms = [*terms[: len(terms) - len(smaller)], (sum(smaller) or 1) * token.value]
            end = index + 1
            continue
        value, after = None, index + 1
        if role == SCALE_FIRST:
            value, after = _scale_first(tokens, index)
        elif role == SPELT:
            value = token.value
        elif role == NUMBER and (not terms or _role(tokens, after) == SCALE):
            value = _digits(token.word)
        # "10 five-day passes" is two numbers.
        after_digits = end == start + 1 and tokens[start].role == NUMBER
        if value is None or (terms and not (0 < value < 1 or (_fits(terms, value) and not after_digits))):
            break
        terms.append(value)
        end = after
    return terms, end


def _scale_first(tokens: list[Token], index: int) -> tuple[Decimal, int]:
    """Mizo multiplies by what follows: "sawm nga" is 50 and "sang sawm" 10,000, but "sawm panga" is 15."""
    scale, role = tokens[index].value, _role(tokens, index + 1)
    if role == MULTIPLIER:
        return scale * tokens[index + 1].value, index + 2
    if scale >= 1000 and role in (NUMBER, SPELT, SCALE_FIRST):
        following = tokens[index + 1]
        times = _digits(following.word) if role == NUMBER else following.value
        if times is not None and times < 1000:
            # Below a thousand, the longest is "za nga leh sawm nga panga".
            run = takewhile(
                lambda token: token.role != SCALE_FIRST or token.value < 1000, tokens[index + 1 : index + 7]
            )
            terms, length = _sum(list(run), 0) if role != NUMBER else ([times], 1)
            return scale * sum(terms), index + 1 + length
    return scale, index + 1


def _links(tokens: list[Token], index: int, terms: list[Decimal]) -> bool:
    """Whether this is the hyphen of "twenty-five" or the "and" of "two hundred and five"."""
    if _role(tokens, index + 1) not in (SPELT, SCALE, SCALE_FIRST):
        return False
    if tokens[index].word == "-":
        return True
    # The "and" of "between five hundred and one thousand" separates two numbers.
    larger = _role(tokens, index + 2) == SCALE and tokens[index + 2].value >= terms[-1] / 10
    return tokens[index].role == "A" and not larger


def _fits(terms: list[Decimal], value: Decimal) -> bool:
    """Whether the value fills the zeros at the end of the last term."""
    return terms[-1] > value > 0 and not int(terms[-1]) % 10 ** len(str(int(value)))


def _digits(written: str) -> Decimal | None:
    """Either mark may group thousands, as in ₹5,000 and Rp 5.000."""
    if len(written) > _LONGEST_NUMBER:
        return None
    if grouped := _GROUPED.fullmatch(written):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or ''}")
    return Decimal(written.replace(",", ".")) if _DECIMAL.fullmatch(written) else None


def _role(tokens: list[Token], index: int) -> str:
    return tokens[index].role if index < len(tokens) else ""


def _word(tokens: list[Token], index: int) -> str:
    return tokens[index].word if index < len(tokens) else ""


def _touches(tokens: list[Token], index: int) -> bool:
    return tokens[index].start == tokens[index - 1].end
