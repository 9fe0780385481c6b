"""HTML into Markdown. Web pages and Word documents both come through here."""

import re
from itertools import count
from typing import Any

from bs4 import Tag
from markdownify import ATX, MarkdownConverter

from shared.importing import tables


def markdown(root: Tag) -> str:
    converter = _Converter(
        heading_style=ATX,
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        wrap=True,
        wrap_width=None,
    )
    text = converter.process_tag(root, set())
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


class _Converter(MarkdownConverter):
    def process_tag(self, node: Tag, parent_tags: set[str]) -> str:
        if node.name == "table":
            return f"\n\n{self._table(node, parent_tags)}\n\n"
        if node.name == "ol":
            node.name, node["numbered"] = "ul", ""
        if node.name in _BLOCKS:
            node.name = "div"
        return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        label = " ".join(text.split())
        if "_noformat" in parent_tags or not label:
            return text
        target = str(el.get("href", ""))
        if "\n\n" in text.strip():  # A card: a link around a heading and paragraphs.
            return f"{text}\n\n{target}\n\n" if tables.link("card", target) != "card" else text
        return " " * text[0].isspace() + tables.link(label, target) + " " * text[-1].isspace()

    def convert_ul(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """markdownify would count each item's earlier siblings anew, which is slow on a long list."""
        if el.has_attr("numbered"):
            numbers = count(_count(el, "start", 10**9))
            text = re.sub(r"(?m)^- |^(?=  )", lambda found: f"{next(numbers)}. " if found[0] else " ", text)
        return str(self.convert_list(el, text, parent_tags))  # type: ignore[attr-defined]

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        description = str(el.get("alt", "")).split()
        return f" {' '.join(description)} " if len(description) > 3 else ""  # Fewer words: a logo or an icon.

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if text[:1].isdigit() else text  # Or a fee of 500 with a footnote would be 5001.

    def convert_del(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Line by line, since Markdown's tildes do not reach from one paragraph to the next."""
        return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text.replace("~~", ""))

    convert_s = convert_strike = convert_del

    def convert_button(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {text} "

    def _table(self, table: Tag, parent_tags: set[str]) -> str:
        """markdownify's own tables lose merged cells, and break on tables that only lay a page out."""
        groups = [table, *table.find_all(["thead", "tbody", "tfoot", "form"], recursive=False)]
        rows = [
            row.find_all(["td", "th"], recursive=False)
            for group in groups
            for row in group.find_all("tr", recursive=False)
        ]
        if not rows:
            table.name = "div"
            return self.process_tag(table, parent_tags)
        caption = [self.process_tag(tag, parent_tags) for tag in table.find_all("caption", recursive=False)]
        layout = len(rows) == 1 or max(map(len, rows)) == 1 or table.find("h1")
        if layout or table.get("role") == "presentation":
            return "\n\n".join(
                caption + [self.process_tag(cell, parent_tags) for row in rows for cell in row]
            )
        grid = list(tables.spread(self._spans(rows, parent_tags | {"_inline", "_cell"})).values())
        if "_cell" in parent_tags:
            return " " + "; ".join(caption + [", ".join(filter(None, row)) for row in grid]) + " "
        return "\n\n".join([*caption, tables.markdown(grid)])

    def _spans(self, rows: list[Any], parent_tags: set[str]) -> list[tables.Span]:
        spans = []
        free_from: dict[int, int] = {}  # The row at which each column is no longer covered from above.
        for number, row in enumerate(rows):
            column = 0
            for cell in row:
                while free_from.get(column, 0) > number:
                    column += 1
                down, across = _count(cell, "rowspan", len(rows) - number), _count(cell, "colspan", 100)
                if text := " ".join(self.process_tag(cell, parent_tags).split()):
                    spans.append(tables.Span(text, number, column, down, across))
                free_from |= dict.fromkeys(range(column, column + across), number + down)
                column += across
        return spans


# markdownify would run the text of these into their neighbours'.
_BLOCKS = {"address", "aside", "caption", "center", "details", "fieldset", "figure", "footer", "form"}
_BLOCKS |= {"header", "legend", "main", "summary", "td", "th", "tr"}


def _count(cell: Tag, name: str, most: int) -> int:
    found = re.match(r"\s*(\d{1,9})", str(cell.get(name, "")))
    return min(max(int(found[1]), 1), most) if found else 1
