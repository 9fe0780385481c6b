"""The parts of a page that only point to the site's other pages: lists of links, and excerpts."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from shared.knowledge.passage import plain

_MOST_NAMES = 12
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s]*)\)")
_HEADING = re.compile(r"(#{1,6}) ")
_CUT_SHORT = re.compile(r"\S*\s*(?:…|\.\.\.|\[\.+\])\W*$")
# Site generators make these pages, and all they add to their links is a date or a count.
_GENERATED = re.compile(r"(?i)/(?:tags?|categor(?:y|ies)|archives?|authors?|site-?map)(?:[/.]|$)")
_DATE_OR_COUNT = re.compile(
    r"(?i)(?:\W|_|\d|st|nd|rd|th|posts?|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6})*+"
)


def without_pointers(pages: dict[str, list[str]], menus: set[str], common: set[str]) -> dict[str, list[str]]:
    """Each page's blocks, without the menus and without what the page that it links to says itself."""
    site = _Site(pages)
    for url, blocks in pages.items():
        # Of two pages that quote each other, the second finds its words gone from the first and keeps them.
        site.replace(url, _own(site, url, blocks, menus, common))
    return {url: site.blocks[url] for url in pages}


def _own(site: "_Site", url: str, blocks: list[str], menus: set[str], common: set[str]) -> list[str]:
    sections = list(_sections(blocks))
    opening = next((section for section in sections if set(section) - menus - common), None)
    excerpts = [
        section
        for section in sections
        if section is not opening and site.is_excerpt([one for one in section if one not in common], url)
    ]
    kept: list[str] = []
    for section in reversed(sections):
        if len(excerpts) > 1 and section in excerpts:
            kept[:0] = [block for block in section if block in common and block not in menus]
            continue
        rest = [
            block
            for before, block in zip(["", *section], section, strict=False)
            # After "We run these groups:", the links are the answer.
            if block not in menus and (before.rstrip("* ").endswith(":") or not site.only_points(block, url))
        ]
        text = [n for n, block in enumerate(rest, 1) if not _level(block) and block not in common]
        if section is opening and text:
            staying = {*rest, *kept, *menus}
            rest[text[-1] : text[-1]] = site.parts_named(url, [one for one in blocks if one not in staying])
        elif section is not opening and not text and _level(section[0]) and rest[1:2] != section[1:2]:
            heads_more = kept and _level(kept[0]) > _level(section[0])
            rest = rest if heads_more else [block for block in rest if not _level(block)]
        kept[:0] = rest
    return kept


class _Site:
    def __init__(self, pages: dict[str, list[str]]) -> None:
        self.blocks = dict(pages)
        self._urls = {_key(url): url for url in pages}
        self._words: dict[str, str] = {}

    def replace(self, url: str, blocks: list[str]) -> None:
        self.blocks[url] = blocks
        self._words.pop(url, None)

    def only_points(self, block: str, url: str) -> bool:
        links = [(label, self._other(target, url)) for label, target in _LINK.findall(block)]
        if not links or _level(block) or not all(target for _, target in links):
            return False
        rest = _LINK.sub("", block)
        if _GENERATED.search(url):
            return bool(_DATE_OR_COUNT.fullmatch(rest))
        if any(map(str.isalnum, re.sub(r"\(\d+\)|(?m:^ *\d+\. )", "", rest))):
            return False
        # A link's own words may be all that gives a price or a date.
        return all(self._says(target, label) for label, target in links if re.search(r"\d", label))

    def is_excerpt(self, section: list[str], url: str) -> bool:
        targets = {self._other(target, url) for _, target in _LINK.findall("\n".join(section))}
        lines = [
            line
            for block in section
            for line in block.split("\n")
            if _level(line) or any(map(str.isalnum, _LINK.sub("", line)))
        ]
        if _GENERATED.search(url):
            lines = [line for line in lines if not _DATE_OR_COUNT.fullmatch(line)]
        return any(
            all(self._says(target, _CUT_SHORT.sub("", line)) for line in lines)
            for target in targets
            if target
        )

    def parts_named(self, url: str, removed: list[str]) -> list[str]:
        """A page that introduces the few below it keeps their names, which answer "What do you offer?"."""
        if "/" not in _key(url) or _GENERATED.search(url):
            return []
        keys = dict.fromkeys(_key(target) for _, target in _LINK.findall("\n".join(removed)))
        below = [
            self.blocks[self._urls[key]]
            for key in keys
            if key in self._urls and key.startswith(f"{_key(url)}/")
        ]
        names = [plain(name) for blocks in below if (name := next(filter(_level, blocks), None))]
        return ["\n".join(f"- {name}" for name in names)] if 1 < len(names) <= _MOST_NAMES else []

    def _other(self, target: str, url: str) -> str:
        """The site's other page that a link leads to, if any."""
        found = self._urls.get(_key(target), "")
        return found if found != url else ""

    def _says(self, url: str, text: str) -> bool:
        if url not in self._words:
            self._words[url] = f" {_words(' '.join(self.blocks[url]))} "
        return not (words := _words(text)) or f" {words} " in self._words[url]


def _sections(blocks: list[str]) -> Iterator[list[str]]:
    starts = [n for n, block in enumerate(blocks) if not n or _level(block)]
    return (blocks[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))


def _level(block: str) -> int:
    return len(found[1]) if (found := _HEADING.match(block)) else 0


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _LINK.sub(r"\1", text).casefold()))


def _key(url: str) -> str:
    return re.sub(r"^https?://(?:www\.)?|/*(?:index\.\w+)?(?:#.*)?$", "", unquote(url))
