"""A cell's value as Excel shows it. Workbooks store 9876 and "000000", where people see 009876."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'(?i)"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_TESTS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_DIGITS = ("0", "#", "?")
# Excel shows these in the order of the reader's own computer, so no order is the sheet's.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}


def show(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), number_format).strip()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format else "")
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    if isinstance(value, datetime):
        return _moment(value, _sections(_LOCAL_DATES.get(number_format, number_format))[0]).strip() or str(
            value
        )
    return str(value)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format[:255] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].split("-")[0]
    return "" if token[0] in "[_*" else token[1:] if token[0] == "\\" else token.strip('"')


def _choose(value: Decimal, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The section for this value, and whether it shows a minus in its own way."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, test in zip(sections, conditions, strict=True):
            if not test or _TESTS[test[1]](value, Decimal(test[2])):
                return section, "-" in section[:3]
        return ["General"], False
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        return sections[1], True
    # Accounting formats show zero as a dash, which would hide that something is free.
    if value == 0 and len(sections) > 2 and re.search(r"(?i)[a-z0]", "".join(map(_literal, sections[2]))):
        return sections[2], False
    return sections[0], False


def _number(value: Decimal, number_format: str) -> str:
    tokens, signed = _choose(value, _sections(number_format))
    sign, value = "-" if value < 0 and not signed else "", abs(value) * 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        plain = f"{value.normalize():f}"
        return sign + "".join(plain if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    if "?/" in "".join(tokens):
        whole, part = divmod(Fraction(value).limit_denominator(999), 1)
        return f"{sign}{whole or ''} {part or ''}".strip() or "0"
    point = (
        tokens.index(".", places[0] - 1 if places[0] else 0)
        if "." in tokens[max(places[0] - 1, 0) :]
        else None
    )
    before, after = (tokens, []) if point is None else (tokens[:point], tokens[point + 1 :])
    decimals = [token for token in after if token in _DIGITS]
    if any(re.fullmatch(r"(?i)e[+-]0+", token) for token in tokens):
        return f"{sign}{float(value):.{len(decimals)}E}"
    value /= 1000 ** len(re.match(",*", "".join(tokens[places[-1] + 1 :]))[0])  # type: ignore[index]
    rounded = value.quantize(Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP, Context(prec=600))
    units, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    grouped = "," in tokens[places[0] : places[-1]]
    ending = "".join(_literal(token) for token in after if token not in (*_DIGITS, ","))
    return sign + _fill(before, units, grouped=grouped) + (f".{fraction}" if fraction else "") + ending


def _fill(tokens: list[str], units: str, *, grouped: bool) -> str:
    """Digits go into their places from the right, and the first place takes all that are left over."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    digits = units.lstrip("0").rjust(tokens.count("0"), "0")
    if grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    shown = ["" if token == "," else _literal(token) for token in tokens]
    for at in reversed(places):
        shown[at], digits = (digits, "") if at == places[0] else (digits[-1:], digits[:-1])
    return "".join(shown) + digits


def _moment(value: datetime, tokens: list[str]) -> str:
    codes = [token.lower() for token in tokens]
    hour = (value.hour % 12 or 12) if "am/pm" in codes or "a/p" in codes else value.hour
    parts = [(at, code[0]) for at, code in enumerate(codes) if code[0] in "ymdhs"]
    shown = [_literal(token) if token.lower() != "general" else "" for token in tokens]
    for order, (at, letter) in enumerate(parts):
        width = len(codes[at])
        after_hours = order > 0 and parts[order - 1][1] == "h"
        before_seconds = order + 1 < len(parts) and parts[order + 1][1] == "s"
        month = value.minute if after_hours or before_seconds else value.month
        if letter == "y":
            shown[at] = f"{value:%Y}" if width > 2 else f"{value:%y}"
        elif width > 2 and letter in "md":
            shown[at] = value.strftime({"m": ("%b", "%B"), "d": ("%a", "%A")}[letter][width > 3])
        else:
            shown[at] = str({"m": month, "d": value.day, "h": hour, "s": value.second}[letter]).zfill(width)
    return "".join(f"{value:%p}" if c in ("am/pm", "a/p") else s for c, s in zip(codes, shown, strict=True))
