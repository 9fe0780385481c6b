"""Template tags: Liquid, Jinja and Hugo's shortcodes. Values and conditions are worked out; the rest goes."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_TAG = re.compile(r"\{\{[<%](.{0,2000}?)[>%]\}\}|\{%-?(.{0,2000}?)-?%\}|\{\{-?(.{0,500}?)-?\}\}", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_COMPARISON = re.compile(r"(.+?)\s*(==|!=)\s*(.+)")
_LOOPS = ("for", "tablerow")
_UNSHOWN = ("comment", "capture", "case", "macro", *_LOOPS)
# These tags insert text from another file, which is not available here.
_FETCHING = ("include", "include_relative", "readfile", *_LOOPS)


@dataclass
class _Block:
    name: str
    shown: bool
    settled: bool = True  # One of its branches has been shown, or none may be.


def render(text: str, values: Mapping[str, Any], missed: list[str], *, is_template: bool) -> str:
    """Tags whose text could not be worked out join `missed`.

    Unless the page `is_template`, a name in double braces is somebody's blank to fill in, and stays.
    """
    blocks: list[_Block] = []
    pieces, position, values = [], 0, dict(values)
    for tag in _TAG.finditer(text):
        shown = all(block.shown for block in blocks)
        pieces.append(text[position : tag.start()] * shown)
        position = tag.end()
        shortcode, statement, expression = tag.groups()
        if expression is not None:
            value = _value(expression, values)
            if not shown:
                continue
            if isinstance(value, str | int | float):
                pieces.append(str(value))
            elif is_template or expression.strip().startswith(("site.", "page.")):
                missed.append(expression.strip())
            else:
                pieces.append(tag[0])
            continue
        name, rest = [*(shortcode or statement or "").split(None, 1), "", ""][:2]
        if shown:
            pieces.append(_text_of(name, rest.strip(), is_shortcode=statement is None))
            missed += [f"{name} {rest.strip()}"] * (name in _FETCHING)
        if name in ("assign", "set") and shown:
            values[rest.partition("=")[0].strip()] = _value(rest.partition("=")[2], values)
        elif statement is not None:
            _follow(blocks, name, rest, values)
    # A block that never ends is a slip, and must not take the rest of the page with it.
    return _TAG.sub("", text) if blocks else "".join(pieces) + text[position:]


def _follow(blocks: list[_Block], name: str, condition: str, values: Mapping[str, Any]) -> None:
    if name in ("if", "unless"):
        holds = _holds(condition, values) == (name == "if")
        blocks.append(_Block(name, holds, holds))
    elif name in _UNSHOWN:
        blocks.append(_Block(name, False))
    elif blocks and name in ("else", "elsif", "elif"):
        block = blocks[-1]
        block.shown = not block.settled and (name == "else" or _holds(condition, values))
        block.settled |= block.shown
    elif blocks and name == f"end{blocks[-1].name}":
        blocks.pop()


def _text_of(name: str, arguments: str, *, is_shortcode: bool) -> str:
    if name in ("highlight", "endhighlight", "/highlight"):
        return "```"
    if name in ("ref", "relref", "link", "post_url"):
        return arguments.strip("\"'")
    label = re.search(r'\b(?:title|caption|summary)="([^"]+)"', arguments)
    if not label and is_shortcode and name in ("tab", "details", "expand"):
        label = re.search(r'"([^"]+)"', arguments)
    return f"**{label[1]}**\n" if label else ""


def _holds(condition: str, values: Mapping[str, Any]) -> bool:
    def test(part: str) -> bool:
        if compared := _COMPARISON.fullmatch(part.strip()):
            left, right = (str(_value(side, values) or "") for side in compared.group(1, 3))
            return bool((operator.eq if compared[2] == "==" else operator.ne)(left, right))
        return _value(part, values) not in (None, False, "", "false")

    return any(all(map(test, either.split(" and "))) for either in condition.split(" or "))


def _value(expression: str, values: Mapping[str, Any]) -> Any:
    """Filters only change how a value is written, so they are ignored."""
    name = expression.partition("|")[0].strip()
    if quoted := _QUOTED.fullmatch(name):
        return quoted[2]
    if name in ("true", "false") or name.isdecimal():
        return name
    value: Any = values
    for part in name.split("."):
        value = value.get(part) if isinstance(value, Mapping) else None
    return value
