"""What only shows across a site's pages: a page with two addresses, and the menus and footers of all."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from functions.ingest.importing.text import one_line
from functions.ingest.sources import contact_details, listings
from functions.ingest.sources.records import SourcePage
from shared.core.database import Row
from shared.knowledge.passage import plain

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


def without_furniture(texts: dict[str, Row], start: str) -> tuple[dict[str, Row], str]:
    """Each web page's own title and content, and the contact details that stand around them.

    A page that is only a menu is left out. A `hollow` page has no text but what most pages have.
    """
    blocks = {url: text["content"].split("\n\n") for url, text in texts.items()}
    counts = Counter(block for page in blocks.values() for block in set(page))
    most = max(_FEWEST, len(texts) / 2)
    menus = {block for block, count in counts.items() if count >= _FEWEST and _is_menu(block)}
    common = {block for block, count in counts.items() if count >= most}
    pointless = listings.without_pointers(blocks, menus, common)
    trimmed = {url: _trimmed(page, common) for url, page in pointless.items()}
    furniture = {
        block for url, own in trimmed.items() if own for block in {*pointless[url]} - {*own}
    } & common

    details_in = cache(contact_details.found_in)
    around = {}
    for url, text in texts.items():
        gone = furniture.difference(trimmed[url])
        runs = tuple("\n\n".join(run) for left, run in groupby(pointless[url], gone.__contains__) if left)
        around[url] = text.get("details", []) + details_in(runs)
    details, own_details = contact_details.share_out(around, start)

    titles = Counter(text["title"] for text in texts.values())
    tabs = Counter(part for text in texts.values() for part in set(_TAB_PARTS.split(text["tab"])))
    own = {}
    for url, text in texts.items():
        only_links = not trimmed[url] and any(_TO_A_PAGE.search(block) for block in {*blocks[url]} - common)
        kept = trimmed[url] or [block for block in pointless[url] if not (only_links or block in furniture)]
        kept = kept + own_details.get(url, [])
        if not any(map(_is_prose, kept)):
            continue
        title = text["title"]
        parts = [part for part in _TAB_PARTS.split(text["tab"]) if part and tabs[part] < most]
        if title == text["tab"] or titles[title] >= most:  # It holds the site's name, or is only that.
            title = " – ".join(parts) or _name(kept, text.get("label", "")) or title
        elif titles[title] > 1 and any(tabs[part] == 1 for part in parts):
            title = " – ".join(parts)
        own[url] = {"title": title[:500], "content": "\n\n".join(kept), "hollow": not trimmed[url]}
    return own, details


def told_apart(documents: dict[str, Row], pages: Iterable[Row]) -> dict[str, Row]:
    """Documents that share a title, each with the words of its link or its file's name added."""
    titles = Counter(text["title"] for text in documents.values())
    alike = {url: text for url, text in documents.items() if titles[text["title"]] > 1}
    links = (link for page in (pages if alike else []) for link in _LINK.findall(page["content"]))
    labels = {unquote(link.partition("](")[2][:-1]): plain(link) for link in links}
    uses = Counter(labels.values())
    named = {}
    for url, text in alike.items():
        label = labels.get(unquote(url), "")
        name = label if uses[label] == 1 else PurePosixPath(unquote(urlsplit(url).path)).stem
        named[url] = text | {"title": one_line(f"{text['title'][:300]} – {name[:190]}")}
    return named


def _name(blocks: list[str], label: str) -> str:
    """The large heading that opens a page, else what the menu calls it, else its first heading."""
    heading = next((plain(block).rstrip(":") for block in blocks if _HEADING.fullmatch(block)), "")
    return heading if re.match("#{1,3} ", blocks[0]) else label or heading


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
