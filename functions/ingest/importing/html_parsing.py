"""HTML into a tree that is nested, and marked up, as a browser shows it."""

import re
from contextlib import suppress
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from soupsieve import SelectorSyntaxError

from functions.ingest.importing import formatting

_USUAL_DEPTH, _DEEP, _DEEPEST = 30, 80, 120
_MAX_RULES = 100
_CONTAINERS = {"body", "main", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "ul", "ol", "dl", "li"}
# A new item ends the one before it, whatever was left open inside that.
_SIBLINGS = {"li": {"li"}, "td": {"td", "th"}, "th": {"td", "th"}, "tr": {"tr"}}
_PARENTS = {"li": {"ul", "ol", "table"}, "td": {"table"}, "th": {"table"}, "tr": {"table"}}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_SIBLINGS |= dict.fromkeys(_HEADINGS, _HEADINGS)
_PARENTS |= dict.fromkeys(_HEADINGS, _CONTAINERS)

_STRUCK = re.compile(r"(?i)text-decoration(?:-line)?\s*:[^;]*line-through")
_RAISED = re.compile(r"(?i)vertical-align\s*:\s*super")
_FONT = re.compile(r"""(?i)(?<![\w-])font-family\s*:\s*["']?([^;,"']+)""")
_STRUCK_CLASS = re.compile(r"(?i)(?:.*-)?(?:line-?through|strike-?(?:through|out))|(?:text-)?strike")
_ICON_SET = re.compile(r"(?:fa|bi|glyphicon|icon|mdi|ti|la|lucide|dashicons)-")
_ICON_FONT = re.compile(r"material-(?:icons|symbols)")  # It draws a word, such as "more_vert", as a picture.
_ICONS = {
    formatting.CROSS: re.compile(r"(?i)(?<![a-z])(?:x|xmark|times|cross|close|remove|no)(?![a-z])"),
    formatting.TICK: re.compile(r"(?i)(?<![a-z])(?:check|checkmark|tick|ok|yes)(?![a-z])"),
}


class _Page(BeautifulSoup):
    def handle_starttag(self, name: str, *args: Any, **options: Any) -> Tag | None:
        """lxml nests all that follows an unclosed tag inside it, hundreds deep on an old page."""
        self.endData()
        for depth in reversed(range(len(self.tagStack) if name in _SIBLINGS else 0)):
            if self.tagStack[depth].name in _PARENTS[name]:
                break
            if self.tagStack[depth].name in _SIBLINGS[name]:
                while len(self.tagStack) > depth:
                    self.popTag()
                break
        if len(self.tagStack) > _DEEPEST or (len(self.tagStack) > _DEEP and name in ("p", "div", "table")):
            kept = _CONTAINERS if len(self.tagStack) <= _DEEPEST else ()
            while len(self.tagStack) > _USUAL_DEPTH and self.tagStack[-1].name not in kept:
                self.popTag()
        return super().handle_starttag(name, *args, **options)


def parse(text: str) -> BeautifulSoup:
    # Browsers read on past a stray closing tag, where lxml would stop.
    page = _Page(re.sub(r"(?i)</(?:body|html)\s*>|^\s*<\?xml[^>]*>", "", text), "lxml")
    _inline_style_sheets(page)
    for tag in page.find_all(True):
        if tag.attrs:
            _mark_look(tag)
    return page


def _font(style: str) -> str:
    return str(fonts[-1]).strip() if (fonts := _FONT.findall(style)) else ""


def _names_font(tag: Tag) -> bool:
    return tag.has_attr("face") or bool(_font(str(tag.get("style", ""))))


def _inline_style_sheets(page: BeautifulSoup) -> None:
    """Only the few rules that change what text says."""
    sheet = re.sub(
        r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", " ".join(tag.string or "" for tag in page.find_all("style"))
    )
    rules = [
        (before.rpartition("{")[2].rpartition(";")[2], style)
        for before, _, style in (rule.rpartition("{") for rule in sheet.split("}"))
        if _STRUCK.search(style) or _RAISED.search(style) or formatting.changes_letters(_font(style))
    ]
    for selector, style in reversed(rules[:_MAX_RULES]):
        with suppress(SelectorSyntaxError, NotImplementedError):  # Such as @font-face and ::before.
            for tag in page.select(selector):
                tag["style"] = f"{style};{tag.get('style', '')}"


def _mark_look(tag: Tag) -> None:
    style, classes = str(tag.get("style", "")), tag.get_attribute_list("class")
    if formatting.changes_letters(font := _font(style) or str(tag.get("face", "")).split(",")[0]):
        for text in tag.find_all(string=True):
            if type(text) is NavigableString and text.find_parent(_names_font) is tag:
                text.replace_with(formatting.in_font(text, font))
    if _STRUCK.search(style) or any(map(_STRUCK_CLASS.fullmatch, classes)):
        tag["data-struck"] = ""
    titles = "card-title" in classes or tag.get("role") == "heading"
    if titles and tag.name in ("div", "p", "span") and not tag.find([*_HEADINGS, "p", "div"]):
        tag.name = "h4"
    if _RAISED.search(style) and tag.name == "span":
        tag.name = "sup"
    if any(map(_ICON_FONT.match, classes)) and re.fullmatch(r"\s*\w+\s*", name := tag.get_text()):
        tag.clear()
        classes.append(f"icon-{name}")
    if re.fullmatch(r"(?:[0-9a-f]{2}){2,}", hidden := str(tag.get("data-cfemail", ""))):
        key, *codes = bytes.fromhex(hidden)  # Cloudflare's script shows this in place of "[email protected]".
        tag.name, tag.string = "span", bytes(code ^ key for code in codes).decode(errors="replace")
    if tag.name in ("img", "svg", "i", "span") and (sign := _icon(tag, classes)):
        tag.name, tag.string = "span", f" {sign} "


def _icon(tag: Tag, classes: list[str]) -> str:
    """In a table or a list, a small picture often says yes or no."""
    if tag.name in ("i", "span") and tag.get_text().strip():
        return ""
    label = str(tag.get("alt") or tag.get("aria-label") or tag.get("title") or "").strip()
    if tag.name == "img" and 0 < len(label) < 3 and not label.isascii():
        return label  # An emoji that the site draws as a picture.
    holder = tag.find_parent(["td", "th", "li", "button", "a"])
    if holder is None or holder.name in ("button", "a"):
        return ""
    if label and holder.name != "li" and not holder.get_text().strip():
        return label
    file = str(tag.get("src", "")).rpartition("/")[2].partition(".")[0]
    names = [name for name in classes if _ICON_SET.match(name)]
    names += [name for name in (label, file) if len(re.findall(r"[^\W\d_]+", name)) == 1]
    return next((sign for sign, words in _ICONS.items() if any(map(words.search, names))), "")
