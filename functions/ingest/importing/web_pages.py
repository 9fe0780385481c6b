"""A saved web page, without its menus and footers."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector

from functions.ingest.importing import html, html_parsing
from functions.ingest.importing.reading import Reading, check_length
from functions.ingest.importing.text import one_line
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
    root = _main_text(page)
    for anchor in root.find_all("a", href=True):
        if not str(anchor["href"]).startswith("#"):
            with suppress(ValueError):
                anchor["href"] = urljoin(base or "", str(anchor["href"]))
    if heading := root.find("h1"):
        title = one_line(heading.get_text(" ")) or title
    content = html.markdown(root)
    if not content and "<script" in text:
        raise Invalid("The page has no text until its scripts run. Print it to PDF and import that.")
    reading.add_document(content, title=title[:500], **({"url": address} if address else {}))


def _address(page: BeautifulSoup, text: str) -> str | None:
    canonical, shared = page.find("link", rel="canonical"), page.find("meta", property="og:url")
    saved = re.search(r"<!-- saved from url=\(\d+\)(\S+)", text[:1000])
    candidates = (canonical and canonical.get("href"), shared and shared.get("content"), saved and saved[1])
    return next((str(url) for url in candidates if _ADDRESS.fullmatch(str(url))), None)


def _main_text(page: BeautifulSoup) -> Tag:
    for tag in page.find_all(_NEVER_TEXT.split()):
        tag.clear()
    mains = [tag for tag in page.find_all(True) if tag.name == "main" or tag.get("role") == "main"]
    root = mains[0] if len(mains) == 1 and _length(mains[0]) else page
    _remove_furniture(root, _length(root), inside_text=root is not page)
    return root


def _remove_furniture(parent: Tag, page_length: int, *, inside_text: bool) -> None:
    """Hidden parts stay: on a page of questions, they are the answers."""
    for tag in [child for child in parent.children if isinstance(child, Tag)]:
        if not _is_furniture(tag, page_length, inside_text=inside_text):
            inside = inside_text or tag.name in ("article", "section", "blockquote", "details")
            _remove_furniture(tag, page_length, inside_text=inside)
            continue
        heading = tag.find("h1")
        tag.clear()
        if heading and not heading.find("a"):  # A heading that links home is the site's name.
            tag.append(heading)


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
