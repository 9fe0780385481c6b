"""Markdown rewritten for WhatsApp, which has no headings, tables or labelled links."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from shared.text import markdown

TEXT_CHARACTERS = 4096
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
    return start.rsplit(None, 1)[0] + "…"


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    for node in parent.children:
        match node.type:
            case "paragraph":
                yield _inline(node)
            case "heading":
                yield f"*{_inline(node, within='*')}*"
            case "bullet_list" | "ordered_list":
                yield "\n".join(_items(node))
            case "blockquote":
                yield re.sub("(?m)^(?=.)", "> ", "\n".join(_blocks(node)))
            case "table":
                yield "\n".join(_rows(node))
            case "fence" | "code_block":
                yield f"```{node.content.rstrip()}```"


def _items(listed: SyntaxTreeNode) -> Iterator[str]:
    number = int(listed.attrs.get("start", 1))
    for item in listed.children:
        number = int(item.attrs.get("value", number))
        mark = f"{number}." if listed.type == "ordered_list" else "-"
        yield f"{mark} " + "\n".join(_blocks(item)).replace("\n", "\n  ")
        number += 1


def _rows(table: SyntaxTreeNode) -> Iterator[str]:
    """Each cell keeps its column's name, since a phone is too narrow for columns."""
    names, *rows = (
        [_inline(cell) for cell in row.children] for part in table.children for row in part.children
    )
    for row in rows or [[""] * len(names)]:
        cells = [(name, cell) for name, cell in zip(names, row, strict=True) if cell or not rows]
        yield "- " + "; ".join(": ".join(filter(None, pair)) for pair in cells)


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
