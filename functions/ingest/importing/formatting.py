"""What the look of a piece of text says, written the same way whichever format it came from."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

TICK, CROSS, TICKED, UNTICKED = "✓", "✗", "☑", "☐"
TICKS = f"{TICK}{CROSS}{TICKED}{UNTICKED}☒"
UNREADABLE = "[unreadable font]"
FONT_ADVICE = "Its font does not say which letters it draws. Convert the text to Unicode, or type it out."

_SYMBOL_FONT = re.compile(r"(?i)(?:\w{6}\+)?(?:(wingdings|webdings)[ -]?([23])?|(symbol)(?:mt)?$)")
# Families from before Unicode, which draw South Asian scripts in the places of Latin letters.
_LEGACY_FONT = re.compile(
    r"(?i)(?<![a-z])(?:kruti ?dev|devlys|chanakya|shusha|shivaji\d|shree-?[a-z]{3}-?\d|akruti|aps-dv|preeti"
    r"|kantipur|(?:dv|dvb|ml|kn|tl|gj|bn|as|or|pn|tm)w?-tt|nudi ?(?:\d|akshar)|brh ?[a-z]{3}|bamini|ta[bm]-"
    r"|sutonny ?[a-z]?mj|anmol ?lipi|gurbani ?akhar|lmg-|terafont)"
)
# Phones have no glyphs for most of the ticks and boxes that symbol fonts map to.
_COMMON_SIGNS = {
    ord(sign): common
    for common, signs in {
        TICK: "✔🗸",
        CROSS: "✘✕✖🗴🗶🗙",
        TICKED: "🗹",
        UNTICKED: "🞏🞎🗆□❑❒⬜",
        "☒": "🗵🗷⌧⮽",
        "➢": "⮚",
    }.items()
    for sign in signs
}


class TextRun(NamedTuple):
    """Text that looks the same from end to end."""

    text: str
    font: str = ""
    struck: bool = False
    raised: bool = False


def join(runs: Iterable[TextRun]) -> str:
    pieces = []
    for (is_struck, is_raised), group in groupby(runs, key=lambda run: (run.struck, run.raised)):
        text = "".join(in_font(run.text, run.font) for run in group)
        text = raised(text) if is_raised else text
        pieces.append(struck(text) if is_struck else text)
    return "".join(pieces)


def box(ticked: bool) -> str:
    return TICKED if ticked else UNTICKED


def struck(text: str) -> str:
    """Line by line, since Markdown's tildes do not reach from one paragraph or cell to the next."""

    def line(found: re.Match[str]) -> str:
        if found[2].startswith("| "):
            return re.sub(r"(?<=\| )(?!--- )[^|\s](?:[^|]*[^|\s])?(?= \|)", r"~~\g<0>~~", found[0])
        return f"{found[1]}~~{found[2]}~~"

    return re.sub(r"(?m)(^ *(?:-|#+|\d+\.) |)(\S(?:.*\S)?)", line, text.replace("~~", ""))


def raised(text: str) -> str:
    """Mark a superscript, so that 500 with footnote 1 is not read as 5001. A date's "th" needs no mark."""
    return f"^{text}" if re.match(r"\d|[a-z]\b", text) else text


def changes_letters(font: str) -> bool:
    return bool(_symbol_font(font)) or _is_legacy(font)


def in_font(text: str, font: str) -> str:
    """The characters that `font` draws for this text."""
    if name := _symbol_font(font):
        return text.translate(_symbols(name)).translate(_COMMON_SIGNS)
    if _is_legacy(font):
        return re.sub(r"[!-ÿ–-™](?:[ -ÿ–-™]*[!-ÿ–-™])?", _unless_figures, text)
    return text


def _unless_figures(found: re.Match[str]) -> str:
    return found[0] if found[0].isdecimal() else UNREADABLE


@lru_cache(maxsize=256)
def _is_legacy(font: str) -> bool:
    return bool(_LEGACY_FONT.search(font)) and "unicode" not in font.lower()


@lru_cache(maxsize=256)
def _symbol_font(font: str) -> str:
    found = _SYMBOL_FONT.match(font)
    return " ".join(filter(None, found.groups())).title() if found else ""


@lru_cache
def _symbols(font: str) -> dict[int, int]:
    """Office stores a symbol under its Latin code, or under that code in Unicode's private area."""
    from mammoth.docx.dingbats import dingbats  # Few files need it, and it loads all of mammoth.

    signs = {code: sign for (name, code), sign in dingbats.items() if name == font}
    return signs | {0xF000 + code: sign for code, sign in signs.items()}
