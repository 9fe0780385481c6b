"""What only shows across a site's pages: a page with two addresses, and the menus and footers of all."""

import re
from collections import Counter
from collections.abc import Sequence

from functions.ingest.sources.records import SourcePage
from shared.core.database import Row

_FEWEST = 3  # Pages that must have a part before it counts as the site's.
_LINK = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)")
# A number to ring or a form to fill in is an answer, though it is only a link.
_TO_A_PAGE = re.compile(r"(?i)\[[^\[\]]*\]\((?!tel:|mailto:)(?![^()\s]*\.(?:pdf|docx?)\))[^()\s]*\)")
_HEADING = re.compile(r"#{1,6} +(.+)")
_TAB_PARTS = re.compile(r" +[-|–—·»:]+ +")


def duplicates(pages: Sequence[SourcePage]) -> dict[str, str]:
    """Map each duplicate address of a page to the page's main address."""
    read = {page.url: page.texts for page in pages if page.texts}
    named = {page.same_as for page in pages if page.texts}
    same, first = {}, dict[tuple[str, ...], str]()
    for url in sorted(read, key=lambda url: (url not in named, "?" in url, len(url), url)):
        # Relative links differ between /fees and /fees/.
        words = tuple(
            re.sub(r"\]\([^()\s]*\)", "]", f"{text['title']}\n{text['content']}") for text in read[url]
        )
        if first.setdefault(words, url) != url:
            same[url] = first[words]
    for page in pages:
        target = page.same_as
        if not target or target == page.url or page.url in same or (page.texts and target in same):
            continue
        # Some sites name their front page as every page's own address, so the words must agree too.
        if not page.texts or (target in read and _adds_nothing(page.texts, read[target])):
            same[page.url] = target
    for url in same:
        for _ in range(5):
            same[url] = same.get(same[url], same[url])
    return same


def without_furniture(texts: dict[str, Row]) -> dict[str, Row]:
    """Each web page's own title and content. A page that is only a menu is left out.

    A `hollow` page has no text but what most pages have.
    """
    blocks = {url: text["content"].split("\n\n") for url, text in texts.items()}
    counts = Counter(block for page in blocks.values() for block in set(page))
    most = max(_FEWEST, len(texts) / 2)
    menus = {block for block, count in counts.items() if count >= _FEWEST and _is_menu(block)}
    common = {block for block, count in counts.items() if count >= most}
    titles = Counter(text["title"] for text in texts.values())
    tabs = Counter(part for text in texts.values() for part in set(_TAB_PARTS.split(text["tab"])))
    own = {}
    for url, text in texts.items():
        kept = [block for block in blocks[url] if block not in menus]
        trimmed = _trimmed(kept, common)
        only_links = not trimmed and any(_TO_A_PAGE.search(block) for block in kept if block not in common)
        kept = trimmed or kept
        if only_links or not any(_is_prose(block) for block in kept):
            continue
        title = text["title"]
        if title == text["tab"] or titles[title] >= most:  # It holds the site's name, or is only that.
            parts = [part for part in _TAB_PARTS.split(text["tab"]) if part and tabs[part] < most]
            headings = (found[1] for block in kept if (found := _HEADING.fullmatch(block)))
            title = " – ".join(parts) or _LINK.sub("", next(headings, "")).strip("*_ ") or title
        own[url] = {"title": title[:500], "content": "\n\n".join(kept), "hollow": not trimmed}
    return own


def _trimmed(blocks: list[str], common: set[str]) -> list[str]:
    """Only what stands around the page's own text goes. A sentence that repeats within it is part of it."""
    own = [n for n, block in enumerate(blocks) if block not in common and _is_prose(block)]
    if not own:
        return []
    first, last = own[0], own[-1]
    while first and blocks[first - 1].startswith("##"):
        first -= 1
    return [block for n, block in enumerate(blocks) if first <= n <= last or block not in common]


def _is_prose(block: str) -> bool:
    return not _HEADING.fullmatch(block) and any(map(str.isalnum, _TO_A_PAGE.sub("", block)))


def _is_menu(block: str) -> bool:
    rest = sum(map(str.isalnum, _LINK.sub("", block)))
    return rest <= 4 * (len(_LINK.findall(block)) - 1) and not re.search(r"\]\((?:tel|mailto):", block)


def _adds_nothing(texts: list[Row], others: list[Row]) -> bool:
    mine, theirs = (set(re.findall(r"\w+", each[0]["content"])) for each in (texts, others))
    new = mine - theirs
    return len(new) <= len(mine) / 5 and texts[0]["title"] == others[0]["title"]
