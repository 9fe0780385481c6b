"""Markdown rewritten for WhatsApp, which has no headings, tables or labelled links."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from shared.text import markdown

TEXT_CHARACTERS = 4096
_LONG_ITEM = 100  # Items that wrap over several lines run together without a gap.
_MARKS = {"strong": "*", "em": "_", "s": "~"}


def of(text: str) -> str:
    return "\n\n".join(_blocks(SyntaxTreeNode(markdown.tokens(text))))


def length(text: str) -> int:
    """An emoji counts twice, as it does in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def cut(text: str, characters: int) -> str:
    """Between words where there are any, so that no figure is shown in part."""
    if length(text) <= characters:
        return text
    start = text.encode("utf-16-le")[: 2 * characters - 2].decode("utf-16-le", "ignore")
    return "".join(start.rsplit(None, 1)[:1]) + "…"


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    for node in parent.children:
        match node.type:
            case "paragraph":
                yield _inline(node)
            case "heading":
                yield _bold(node)
            case "bullet_list" | "ordered_list":
                items = list(_items(node))
                yield ("\n\n" if max(map(len, items)) > _LONG_ITEM else "\n").join(items)
            case "blockquote":
                yield re.sub("(?m)^(?=.)", "> ", "\n".join(_blocks(node)))
            case "table":
                yield _table(node)
            case "fence" | "code_block":
                yield f"```{node.content.rstrip()}```"


def _items(listed: SyntaxTreeNode) -> Iterator[str]:
    number = int(listed.attrs.get("start", 1))
    for item in listed.children:
        number = int(item.attrs.get("value", number))
        mark = f"{number}." if listed.type == "ordered_list" else "-"
        yield f"{mark} " + "\n".join(_blocks(item)).replace("\n", "\n  ")
        number += 1


def _table(table: SyntaxTreeNode) -> str:
    """A phone is too narrow for columns. Two become a line a row, and more a paragraph a row."""
    names, *rows = (row.children for part in table.children for row in part.children)
    if len(names) <= 2 or not rows:
        lines = [_bold(*names), *(f"- {line}" for row in rows if (line := _line(*row)))]
        return "\n".join(filter(None, lines))
    paragraphs = []
    for row in rows:
        if filled := [(name, cell) for name, cell in zip(names, row, strict=True) if _inline(cell)]:
            paragraphs.append("\n".join([_bold(*filled[0]), *(_line(*pair) for pair in filled[1:])]))
    return "\n\n".join(paragraphs)


def _line(*parts: SyntaxTreeNode, within: str = "") -> str:
    texts = [text for part in parts if (text := _inline(part, within))]
    return ": ".join([*(text.removesuffix(":") for text in texts[:-1]), *texts[-1:]])


def _bold(*parts: SyntaxTreeNode) -> str:
    """A star that touches an address would be opened as a part of it."""
    line = _line(*parts, within="*")
    return f"*{line}*" if line and "://" not in line else line


def _inline(node: SyntaxTreeNode, within: str = "") -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "code_inline":
        return f"`{node.content}`"
    if node.type == "text":
        # WhatsApp has no escape, and would read the stars of *99*1# as bold.
        return re.sub(r"\*\d[\d*]*\*[\d*]*#", r"`\g<0>`", node.content)
    mark = _MARKS.get(node.type, "")
    inner = "".join(_inline(child, within + mark) for child in node.children)
    if node.type == "link":
        return _link(inner, str(node.attrs["href"]))
    return inner if mark in within else f"{mark}{inner}{mark}"


def _link(label: str, href: str) -> str:
    address = re.sub("(?i)^(tel|mailto):", "", href)
    same = re.sub(r"[\s()-]", "", label) == re.sub(r"[\s()-]", "", unquote(address))
    return (address if address == href else label) if same else f"{label} ({address})"
