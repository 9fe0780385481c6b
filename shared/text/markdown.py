"""Markdown to HTML that is safe to insert: no raw HTML, no images, and few kinds of link.

Most of the text was written by people who were not thinking of Markdown. So where CommonMark would drop a
sign or change a number that they typed, this parser does not.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_LINK = re.compile(r"(https?://|mailto:|tel:)", re.IGNORECASE)
TYPED_STARS = re.compile(
    r"""(?<!\*) (?: \* (?= (?:\*\*)? \d [^\s\#]{0,60} \# )   # The start of *99#, which may be in bold.
                  | (?<=\d) \*++ (?=\d)                      # 500*2 and 98******45
                  | (?<=[^\W_]|[)%>\]]) \* (?=[^\W_]|[(<\[₹$€£])  # rate*(days)
                  | (?<=\#) \* (?=[\#\w]) | \* (?=\#)        # *#06#
                  | \*{4,} )                                 # ****1234""",
    re.VERBOSE,
)
"""Stars that are part of the text, and mark no emphasis."""
_STRUCK = re.compile(r"(?<!\\)~~(?=[^\s~])((?:(?!~~|\n\s*\n).)++)(?<=\S)~~", re.DOTALL)
_GAP = "\0"
_EMPTIED_LINE = re.compile(rf"^(?=.*{_GAP})[^\w\n]*+(?:\d+[.)][^\w\n]*+)?$\n?", re.MULTILINE)
# "> 60 years", "+ 91 98450 12345" and "# 12, MG Road" are no quotation, list item or heading.
_TYPED_SIGN = re.compile(
    r"^(?=>=? ?[₹$€£]?\d++(?![.)] )|\+ \d\d[\d -]{7}|# \d+[A-Za-z]?(?:/\d+)?,)", re.MULTILINE
)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINK.match(url))


def _escape_typed_signs(state: StateCore) -> None:
    """Outside fenced code, where a backslash would be shown."""
    parts = state.src.split("```")
    parts[::2] = [_TYPED_SIGN.sub(r"\\", part) for part in parts[::2]]
    state.src = "```".join(parts)


def _typed_stars(state: StateInline, silent: bool) -> bool:
    stars = TYPED_STARS.match(state.src, state.pos, state.posMax)
    if not stars:
        return False
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _struck(state: StateInline, silent: bool) -> bool:
    """The parser's own rule shows the tildes when they touch a word: costs~~₹120~~."""
    struck = _STRUCK.match(state.src, state.pos, state.posMax)
    if not struck:
        return False
    if not silent:
        end = state.posMax
        state.push("s_open", "s", 1)
        state.pos, state.posMax = struck.span(1)
        state.md.inline.tokenize(state)
        state.push("s_close", "s", -1)
        state.posMax = end
    state.pos = struck.end()
    return True


def _keep_numbers(state: StateCore) -> None:
    """A browser counts on from a list's first number. That is meant only when every item is written "1."."""
    lists: list[list[Token]] = []
    for token in state.tokens:
        if token.type == "ordered_list_open":
            lists.append([])
        elif token.type == "list_item_open" and token.info:
            lists[-1].append(token)
        elif token.type == "ordered_list_close":
            items = lists.pop()
            numbers = [int(item.info) for item in items]
            for item, number, before in zip(items[1:], numbers[1:], numbers, strict=False):
                if number != before + 1 and set(numbers) != {1}:
                    item.attrSet("value", number)


_parser = _Parser("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
_parser.core.ruler.before("block", "typed_signs", _escape_typed_signs)
_parser.core.ruler.push("numbers", _keep_numbers)
_parser.inline.ruler.before("emphasis", "typed_stars", _typed_stars)
_parser.inline.ruler.before("emphasis", "struck", _struck)


def to_html(text: str) -> str:
    html: str = _parser.render(text)
    return html


def tokens(text: str) -> list[Token]:
    return _parser.parse(text)


def without_struck(text: str) -> str:
    """What the text still says. A line, list item or table row that is wholly struck out goes too."""
    if "~~" not in text:
        return text
    marked = _EMPTIED_LINE.sub("", _STRUCK.sub(_GAP, text))
    marked = re.sub(rf"(\*\*?){_GAP}\1", _GAP, marked)
    return re.sub(rf"(?:(?<=\s)|^){_GAP}+ *|{_GAP}+(?=[\s.,;:)]|$)", "", marked).replace(_GAP, " ")


def escape(text: str) -> str:
    """Make a name or title safe to put inside Markdown."""
    return re.sub(r"([\\`*_~\[\]<>&|])", r"\\\1", text)
