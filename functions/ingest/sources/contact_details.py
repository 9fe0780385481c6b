"""The address, numbers and hours that a site gives only in its header, sidebar or footer."""

import re
from collections import defaultdict
from collections.abc import Iterable

TITLE = "Contact details"

_EMAIL = r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++"
_YEAR = r"(?:19|20)\d\d"
_PHONE = rf"(?<![\d-])(?!{_YEAR} ?[-/.] ?(?:{_YEAR}|\d\d?[-/.]\d\d?)\b)[+(]*\d(?:[ ().-]{{0,2}}\d){{8,14}}"
_STREET = (
    r"(?-i:\w (?:Street|Road|Lane|Avenue|Drive|St|Rd|Ave)|\bP\.? ?O\.? Box"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|\b[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"  # British and Canadian postcodes.
)
_POSTCODE = r"\b(?:\d{5,8}|\d{3} \d{3})\b"  # Or the number under which it is registered.
_HOURS = r"\d ?[ap]\.?m\b|\d[:.]\d\d ?(?:[-–—]|to) ?\d|days?\b\W{1,9}\d\d?[:.]\d"
_DETAIL = re.compile(rf"(?i)\]\((?:tel|mailto):|{_EMAIL}|{_PHONE}|{_STREET}|{_POSTCODE}|{_HOURS}")
_ANNOUNCES = re.compile(r"(?i)[#* ]*(?:\w+ )?(?:address|hours|location|find us)\b")
_COPYRIGHT = re.compile(rf"(?i)(?:©|\(c\)|\bcopyright\b)(?:[ ,–-]*{_YEAR}\b)*|all rights reserved\.?")
_CREDIT = re.compile(
    r"(?i)\b(?:powered|design(?:ed)?|built|hosted|made|theme) (?:by|with)\b|\bcookies\b"
    r"|\b(?:generated|rendered|posted|published) (?:by|on|at)\b"
    r"|\blast (?:updated|modified)\b|\bvisitors?:? (?:number|count|\d{3})"
)
_TO_A_PAGE = re.compile(r"\[[^\[\]]*\]\((?!tel:|mailto:)[^()\s]*\)")
_TARGET = re.compile(r"\]\((?!tel:|mailto:)[^()\s]*\)|https?://\S+")
_HEADING = re.compile(r"(?m)^[ -]*#{1,6} +(.*)")
_BETWEEN = re.compile(r"(?<! ) +[|·•] +")
# A member asks for "the phone number", where the site shows only an icon beside it.
_LABELS = {"Email": re.compile(_EMAIL), "Phone": re.compile(rf"{_PHONE}|\[[\d+(][^\[\]]*\]\(tel:\S*\)")}


def found_in(parts: Iterable[str]) -> list[str]:
    """The sections that give such a detail, without their menus and copyright lines."""
    found = []
    for part in parts:
        part = _HEADING.sub(lambda heading: heading[1] if _has_detail(heading[1]) else heading[0], part)
        first, *rest = _HEADING.split(part)
        for heading, body in [("", first), *zip(rest[::2], rest[1::2], strict=True)]:
            blocks = [
                "\n".join(filter(None, map(_line, block.split("\n")))) for block in body.strip().split("\n\n")
            ]
            if not (blocks[0] or _ANNOUNCES.match(heading)):  # It was the heading of a menu.
                heading = ""
            blocks = list(filter(None, blocks))
            while blocks and blocks[-1].rstrip("* ").endswith(":"):  # "Follow us:", whose links have gone.
                blocks.pop()
            text = "\n\n".join(blocks)
            if _has_detail(text) or (text and _ANNOUNCES.match(heading)):
                found.append(f"**{heading.strip('* ')}**\n\n{text}" if heading.strip("* ") else text)
    return list(dict.fromkeys(found))


def share_out(sections: dict[str, list[str]], start: str) -> tuple[str, dict[str, list[str]]]:
    """From each page's sections: the site's details as one text, and those that are one page's own."""
    pages = defaultdict(set)
    for url, found in sections.items():
        for section in found:
            pages[section].add(url)
    kept: list[str] = []
    own = defaultdict(list)
    for section in sorted(pages, key=lambda one: (start not in pages[one], -len(pages[one]))):
        words = _words(section)
        # The same again for phones, or an older footer that some pages still have.
        if any(
            words <= (others := _words(other))
            or (pages[section].isdisjoint(pages[other]) and len(words & others) > len(words | others) / 2)
            for other in kept
        ):
            continue
        if start in pages[section] or len(pages[section]) >= max(2, len(sections) / 5):
            kept = [other for other in kept if not _words(other) <= words] + [section]
        else:
            own[min(pages[section])].append(section)
    return _with_headings(kept), own


def _with_headings(sections: list[str]) -> str:
    """A lone address or number gets a passage of its own. Of several, each stays beside its owner."""
    places = [section for section in sections if re.search(_STREET, section)]
    if len(places) == 1:
        sections = [
            *(one for one in sections if one not in places),
            f"## What is your address?\n\n{places[0]}",
        ]
    text = "\n\n".join(sections)
    for label, name in (("Email", "email address"), ("Phone", "phone number")):
        lines = re.findall(rf"(?m)^{label}: .*", text)
        if len(lines) == len(_LABELS[label].findall(text)) == 1:
            text = f"{text.replace(lines[0], '').strip()}\n\n## What is your {name}?\n\n{lines[0]}"
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _line(line: str) -> str:
    if line.startswith("|"):
        return line
    pieces = []
    for piece in _BETWEEN.split(line.rstrip()):
        if _COPYRIGHT.search(piece) or _CREDIT.search(piece):
            sentences = [one for one in re.split(r"(?<=\.) +", piece) if not _CREDIT.search(one)]
            piece = " ".join(filter(_has_detail, (_COPYRIGHT.sub("", one).strip() for one in sentences)))
        to_a_map = re.search(r"(?i)\]\([^()\s]*map", piece) and _has_detail(piece)
        if to_a_map or any(map(str.isalnum, _TO_A_PAGE.sub("", piece))):
            bare = piece.strip("-* ")
            label = next((label for label, form in _LABELS.items() if form.fullmatch(bare)), None)
            pieces.append(piece.replace(bare, f"{label}: {bare}") if label else piece)
    return " · ".join(pieces).strip()


def _has_detail(text: str) -> bool:
    return bool(_DETAIL.search(_TARGET.sub("]", text)))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", _TARGET.sub("]", text).casefold()))
