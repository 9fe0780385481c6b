"""A saved web page, without its menus and footers."""

import re
from contextlib import suppress
from itertools import takewhile
from urllib.parse import unquote, urljoin

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString

from functions.ingest.importing import html, html_parsing
from functions.ingest.importing.reading import Reading, check_length
from functions.ingest.importing.text import clean, one_line
from shared.core.errors import Invalid
from shared.text.decoding import decode

MAX_TAGS = 500_000

# Not the head: on a page that leaves out the optional <body>, lxml puts <main> and its text there.
_NEVER_TEXT = "title script style noscript template svg iframe select textarea"
_AROUND_TEXT = {"navigation", "banner", "contentinfo", "search", "menu", "menubar"}
# Older sites say what a part is only in its class or id.
_NAMED_FURNITURE = re.compile(
    r"footer|cookie-?(?:banner|bar|notice|consent)|breadcrumb|editsection|skip-?link"
)
_NAMED_MENU = re.compile(r"nav|menu|sidebar|header|topbar|social|share|pagination|toolbar|dropdown|\btoc\b")
_MARKUP = re.compile(r"(?is)<script\b.*?(?:</script|\Z)|<style\b.*?(?:</style|\Z)|<[^<>]*>")
_HEADING = re.compile(r"^h\d$")
_WORD = re.compile(r"\w")
_ADDRESS = re.compile(r"https?://\S{1,1990}")


def read(data: bytes, reading: Reading) -> None:
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    text = decode(data, reading.warnings, declared=declared)
    if text.count("<") > MAX_TAGS:
        raise Invalid(f"The page has more than {MAX_TAGS:,} tags. Split it.")
    check_length(sum(map(len, map(str.strip, _MARKUP.split(text)))))
    page = html_parsing.parse(text)
    title = one_line(page.title.get_text()) if page.title else ""
    address = _address(page, text)
    base = str(tag["href"]) if (tag := page.find("base", href=True)) else address
    root, around = _main_text(page)
    if (heading := root.find("h1")) and not (title and _comes_late(heading, root)):
        title = one_line(heading.get_text(" ")) or title
    content = _markdown(root, base)
    reading.around = [clean(_markdown(part, base)) for part in around if _may_inform(part)]
    if not content and "<script" in text:
        raise Invalid("The page has no text until its scripts run. Print it to PDF and import that.")
    reading.add_document(content, title=title[:500], **({"url": address} if address else {}))


def _markdown(part: Tag, base: str | None) -> str:
    for anchor in part.find_all("a", href=True):
        target = str(anchor["href"])
        if target.startswith(("mailto:", "tel:")) and not anchor.get_text().strip():  # It shows an icon.
            anchor.string = unquote(target.partition(":")[2].partition("?")[0])
        elif not target.startswith("#"):
            with suppress(ValueError):
                anchor["href"] = urljoin(base or "", target)
    return html.markdown(part)


def _may_inform(part: Tag) -> bool:
    """Most menus are spared the conversion."""
    return bool(part.select_one("a[href^='mailto:'], a[href^='tel:']")) or any(
        text.find_parent("a") is None or re.search(r"[\d@]", text) for text in part.find_all(string=_WORD)
    )


def _comes_late(heading: Tag, root: Tag) -> bool:
    """Such as "Contact us" over a form at the foot of the page."""
    before = takewhile(lambda element: element is not heading, root.descendants)
    length = sum(
        len(text.strip()) for text in before if type(text) is NavigableString and not text.find_parent("a")
    )
    return length > max(500, _length(root) / 2)


def _address(page: BeautifulSoup, text: str) -> str | None:
    canonical, shared = page.find("link", rel="canonical"), page.find("meta", property="og:url")
    saved = re.search(r"<!-- saved from url=\(\d+\)(\S+)", text[:1000])
    candidates = (canonical and canonical.get("href"), shared and shared.get("content"), saved and saved[1])
    return next((str(url) for url in candidates if _ADDRESS.fullmatch(str(url))), None)


def _main_text(page: BeautifulSoup) -> tuple[Tag, list[Tag]]:
    """The page's own text, and the parts around it."""
    _remove_form_controls(page)
    for tag in page.find_all(_NEVER_TEXT.split()):
        tag.clear()
    mains = [tag for tag in page.find_all(True) if tag.name == "main" or tag.get("role") == "main"]
    root = mains[0] if len(mains) == 1 and _length(mains[0]) else page
    holders = (root, *root.parents)
    before = [tag for inner in holders for tag in inner.find_previous_siblings(True)]
    # A page's title and opening words often stand in a banner above its main part.
    banner = next((tag for tag in before if (heading := tag.find("h1")) and not heading.find("a")), None)
    if banner and not root.find("h1") and not banner.find("nav") and banner.name != "header":
        root.insert(0, banner)
    around = [tag for tag in reversed(before) if tag.parent is not root]
    around += [tag for inner in holders for tag in inner.find_next_siblings(True)]
    around += _remove_furniture(root, _length(root), inside_text=root is not page)
    for picture in (picture for part in around for picture in part.find_all("img")):
        picture["alt"] = ""
    return root, around


def _remove_form_controls(page: BeautifulSoup) -> None:
    """Words like "Your name" and "Send" answer nothing. A long label, or one with a figure, stays."""
    fields = {id(field) for field in page.find_all(["input", "select", "textarea"]) if _is_filled_in(field)}
    if not fields:
        return
    named = {tag["id"]: tag for tag in page.find_all(id=True)}
    for tag in page.find_all(["label", "button"]):
        if tag.name == "button":
            control = tag.get("type", "submit" if tag.find_parent("form") else "") == "submit"
        else:
            own = named.get(str(tag.get("for"))) or tag.find(["input", "select", "textarea"])
            beside = [own] if own else [tag.find_previous_sibling(True), tag.find_next_sibling(True)]
            ticked = any(one and one.get("type") in ("checkbox", "radio") for one in beside)
            control = not ticked and any(id(one) in fields for one in beside)
        if control and len((text := tag.get_text()).split()) < 9 and not re.search(r"\d", text):
            tag.clear()
    opening = page.find(_HEADING)
    for form in page.find_all("form"):  # Its heading may be all that is left of it.
        headings = form.find_all(_HEADING)
        if headings and headings[0] is not opening and _length(form) == sum(map(_length, headings)):
            form.clear()
    for dialog in page.select("dialog, [role=dialog], .modal"):
        if dialog.select_one("input[type=password]"):
            dialog.clear()


def _is_filled_in(field: Tag) -> bool:
    return field.get("type") not in ("checkbox", "radio", "hidden", "submit", "button")


def _remove_furniture(parent: Tag, page_length: int, *, inside_text: bool) -> list[Tag]:
    """Returns what it took out. Hidden parts stay: on a page of questions, they are the answers."""
    removed = []
    for tag in [child for child in parent.children if isinstance(child, Tag)]:
        if not _is_furniture(tag, page_length, inside_text=inside_text):
            inside = inside_text or tag.name in ("article", "section", "blockquote", "details")
            removed += _remove_furniture(tag, page_length, inside_text=inside)
            continue
        heading = tag.find("h1")
        gap = Tag(name="div")
        removed.append(tag.replace_with(gap))
        if heading and not heading.find("a"):  # A heading that links home is the site's name.
            gap.append(heading)
    return removed


def _is_furniture(tag: Tag, page_length: int, *, inside_text: bool) -> bool:
    if tag.name == "nav" or tag.get("role") in _AROUND_TEXT:
        return True
    if tag.name == "footer":
        return tag.parent is None or tag.parent.name not in ("blockquote", "figure", "article", "section")
    names = " ".join([*tag.get_attribute_list("class"), str(tag.get("id", ""))]).lower()
    footer = _NAMED_FURNITURE.search(names) and not re.search("(?:card|panel|table)-footer", names)
    menu = tag.name in ("header", "aside") or _NAMED_MENU.search(names)
    if not (footer or menu) or re.fullmatch(r"html|body|h\d|a|t[dhr]|thead|tfoot", tag.name):
        return bool(tag.name == "a" and "skip" in names)
    length = _length(tag)
    if length > max(0.7 * page_length, 200) or length == page_length or tag.find(["main", "article"]):
        return False  # A wrapper with a class like "has-sidebar".
    if footer or (tag.name == "header" and not inside_text and tag.find(["nav", "a"])):
        return True
    # A canteen's menu is text, and so is an accordion's header. A site's menu is links to other pages.
    links = tag.find_all("a", href=True)
    return len(links) > 1 and sum(map(_length, links)) > 0.5 * length


def _length(tag: Tag) -> int:
    return sum(map(len, tag.stripped_strings))
