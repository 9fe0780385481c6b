"""HTML into Markdown. Web pages and Word documents both come through here."""

import re
from typing import Any

from bs4 import Tag
from markdownify import ATX, MarkdownConverter

from functions.ingest.importing import formatting, numbering, tables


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
        if node.name == "ol":
            _number(node)
        if node.name in _BLOCKS:
            node.name = "div"
        if node.name == "table":
            text = f"\n\n{self._table(node, parent_tags)}\n\n"
        else:
            text = super().process_tag(node, parent_tags)  # type: ignore[misc]
        return formatting.struck(text) if node.has_attr("data-struck") else text

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        label = " ".join(text.split())
        if "_noformat" in parent_tags or not label:
            return text
        target = str(el.get("href", ""))
        if "\n\n" in text.strip():  # A card: a link around a heading and paragraphs.
            above, _, last = text.strip().rpartition("\n\n")
            if re.fullmatch(r"\w[^\n\[\]]{0,40}", last):  # Such as "Read more".
                return f"\n\n{above}\n\n{tables.link(last, target)}\n\n"
            address = target.strip().replace(" ", "%20")
            return f"{text}\n\n{address}\n\n" if tables.link("card", target) != "card" else text
        return " " * text[0].isspace() + tables.link(label, target) + " " * text[-1].isspace()

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """markdownify would count each item's earlier siblings anew, and knows no `value`."""
        if not (text := text.strip()):
            return "\n"
        if el.contents[0] in el.find_all(["ul", "ol"], recursive=False, limit=1):
            return f"{text}\n"  # It only holds a list that begins a level down.
        label = str(el.get("data-label", ""))
        if (
            not label and re.match("#{1,6} ", text) and "\n\n" in text
        ):  # A card or a slide, in a list of such.
            return f"\n\n{text}\n\n"
        bullet = f"{label} " if label[:1].isdigit() else "- "
        text = re.sub(r"\n(?=.)", "\n" + " " * len(bullet), text)
        return f"{bullet}{label} {text}\n" if label[:1].isalpha() else f"{bullet}{text}\n"

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        """An empty heading only makes room, or holds an icon."""
        return super().convert_hN(n, el, text, parent_tags) if text.strip() else ""  # type: ignore[misc]

    def convert_b(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Stars do not nest or reach across paragraphs, as a tag that was left open does."""
        if "\n\n" in text.strip() or el.name in parent_tags:
            return text
        return str(getattr(MarkdownConverter, f"convert_{el.name}")(self, el, text, parent_tags))

    convert_strong = convert_i = convert_em = convert_b

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        switch = el.has_attr("hidden") or re.search("toggle|accordion", f"{el.get('class')} {el.get('id')}")
        is_box = str(el.get("type")).lower() in ("checkbox", "radio") and not switch
        spaced = str(el.next_sibling or "")[:1].isspace()
        return formatting.box(el.has_attr("checked")) + " " * (not spaced) if is_box else ""

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        description = str(el.get("alt", "")).split()
        return f" {' '.join(description)} " if len(description) > 3 else ""  # Fewer words: a logo or an icon.

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return formatting.raised(text)

    def convert_del(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return formatting.struck(text)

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
                _mark_items(cell)
                if text := " ".join(self.process_tag(cell, parent_tags).split()):
                    if any(tag.has_attr("data-struck") for tag in (cell.parent, cell.parent.parent)):
                        text = formatting.struck(text)
                    spans.append(tables.Span(text, number, column, down, across))
                free_from |= dict.fromkeys(range(column, column + across), number + down)
                column += across
        return spans


# markdownify would run the text of these into their neighbours'.
_BLOCKS = {"address", "aside", "caption", "center", "details", "fieldset", "figure", "footer", "form"}
_BLOCKS |= {"header", "legend", "main", "summary", "td", "th", "tr"}


def _number(items: Tag) -> None:
    own = [item for item in items.find_all("li") if item.find_parent(["ol", "ul"]) is items]
    step = -1 if items.has_attr("reversed") else 1
    number = _whole(items, "start", len(own) if step < 0 else 1)
    for item in own:
        number = _whole(item, "value", number)
        item["data-label"] = numbering.written(number, str(item.get("type") or items.get("type"))) + "."
        number += step


def _mark_items(cell: Tag) -> None:
    """A cell becomes one line, where names or times that stood below each other would run together."""
    for line_break in cell.find_all("br") if cell.name == "td" else []:
        above, below = line_break.previous_sibling, line_break.next_sibling
        ended = above and re.search(r"\S\s+\S*\w$", above.get_text()[-100:].rstrip())
        if ended and below and re.match(r"\s*[A-Z\d]\S*\s+\S", below.get_text()):
            line_break.replace_with("; ")


def _whole(tag: Tag, name: str, default: int) -> int:
    found = re.match(r"\s*(\d{1,9})", str(tag.get(name, "")))
    return int(found[1]) if found else default


def _count(cell: Tag, name: str, most: int) -> int:
    return min(max(_whole(cell, name, 1), 1), most)
