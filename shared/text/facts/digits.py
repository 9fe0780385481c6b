"""Phone numbers and dates written in digits alone. They go first, so that no part passes as a number."""

import re

from shared.text.facts.dates_and_times import date_fact
from shared.text.facts.fact import Fact, Key
from shared.text.facts.vocabulary import Vocabulary

_DATE = re.compile(
    r"(?<![\d.,/-])(?:(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)\6(\d{4}|(?<!\.)\d\d))(?![.,/-]?\d)"
)
_PHONE = re.compile(
    r"""(?<![\d+])(?<!\d[.,:])
        (?: \d{3}\.\d{3}\.\d{4}
          | (?:\+\ ?)? \(? \d++ (?: (?:\)?[ -]|\)|[ -]?\() (?:\d{2,}+|0\)) (?![.,:]\d) )*+ )""",
    re.VERBOSE,
)
_GROUP = re.compile(r"\d+")
_POSTCODE_DIGITS = 6
_NATIONAL_DIGITS = 10
_MOST_DIGITS = 13


def take(text: str, vocabulary: Vocabulary) -> tuple[list[Fact], str]:
    """The phone numbers and dates in a text, and the text without them."""
    facts = []

    def note_date(match: re.Match[str]) -> str:
        if match[1]:
            year, month, day = int(match[1]), int(match[3]), int(match[4])
        else:
            day, month, year = int(match[5]), int(match[7]), int(match[8])
            year += 2000 if year < 100 else 0
            if month > 12 or (vocabulary.month_first and day <= 12):
                day, month = month, day
        if not (1 <= month <= 12 and 1 <= day <= 31):
            return match[0]
        facts.append(date_fact(match[0], year, month, day))
        return " ; "

    def note_phone(match: re.Match[str]) -> str:
        number, rest = match[0], ""
        head, _, tail = number.rpartition(" ")
        if len(tail) == 2 and len("".join(_GROUP.findall(head))) >= _NATIONAL_DIGITS:
            number, rest = head, tail  # "Call 800-555-0100 24 hours a day."
        if len(number) < _POSTCODE_DIGITS or not _is_phone(number):
            return match[0]
        facts.append(phone_fact(number, vocabulary))
        return f" ; {rest}"

    return facts, _PHONE.sub(note_phone, _DATE.sub(note_date, text))


def _is_phone(number: str) -> bool:
    groups = _GROUP.findall(number)
    lengths = [len(group) for group in groups]
    if number.startswith(("+", "0")):
        return sum(lengths) > _POSTCODE_DIGITS
    if len(groups) == 2 and "-" in number and max(lengths) <= _POSTCODE_DIGITS:
        low, high = map(int, groups)
        if low < high and (low % 50 == high % 50 == 0 or 1900 <= low < high < 2100):
            return False  # A range of prices or years.
    return len(groups) > 1 and (sum(lengths) > _POSTCODE_DIGITS or number[3:4] == " ")


def phone_fact(text: str, vocabulary: Vocabulary) -> Fact:
    """A number is the same without its country code or leading zero, but not with another country's."""
    groups = _GROUP.findall(text.replace("(0)", " "))
    digits = "".join(groups)
    whole: Key = ("phone", digits.lstrip("0"))
    needs, holds = [whole], [whole, ("phone as given", digits.lstrip("0"))]
    if text.startswith("+") or len(digits) > _NATIONAL_DIGITS:
        for code in vocabulary.calling_codes:
            if digits.startswith(code):
                needs.append(("phone as given", digits.removeprefix(code)))
                holds.append(("phone", digits.removeprefix(code)))
    if text.startswith("+"):
        holds.append(("phone", "".join(groups[1:])))
    if len(digits) > _MOST_DIGITS:
        # Two numbers with only a space between them.
        half = len(groups) // 2
        holds += [("phone", "".join(part).lstrip("0")) for part in (groups[:half], groups[half:])]
    return Fact(text, needs, holds)
