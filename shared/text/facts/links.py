"""Links and e-mail addresses. A path keeps its case, and only the whole of a link supports it."""

import re

from shared.text.facts.fact import Fact, Key, exactly

_LINK = re.compile(
    r"""(?<=\]\() \s*+ (?P<target> (?:[^\s()]|\([^\s()]*+\))++ )
      | (?: https?:// | mailto: | \bwww\. ) (?:[^\s<>"`|()\[\]]|\([^\s()]*+\))++
      | (?<![\w.+-]) [\w.+-]++ @ [\w-]++ (?:\.[\w-]++)*+
      # Without a scheme, the last label must keep the case: "night.Call us" only lacks a space.
      | (?<![\w.-]) (?! \d+\.[ap]m\b ) (?:[\w-]++\.)+
        (?: (?-i: [a-z]{2,} | (?<=[A-Z]\.)[A-Z]{2,} ) | com|org|net|gov|edu ) \b
        (?: (?::\d+)? [/?] [^\s<>"`|()\[\]]*+ )?""",
    re.VERBOSE | re.IGNORECASE,
)
_MAYBE_LINK = re.compile(r"[.:@][^\s\d]|\]\(|[/@.]\d")
_PARTS = re.compile(r"(?:https?://|mailto:)?(?:www\.)?([^/?#]*)(.*)", re.IGNORECASE)


def take(text: str, endings: frozenset[str]) -> tuple[list[Fact], str]:
    """The links in a text, and the text without them."""
    facts = []

    def note(match: re.Match[str]) -> str:
        link = match[0].strip().lstrip("<_").rstrip(".,;:!?'*_>")
        if link.lower().startswith("tel:"):
            return f" {link[4:]} "
        # Mizo adds case endings even to addresses: "office@example.org-ah".
        stem, hyphen, ending = link.rpartition("-")
        if hyphen and ending in endings and not match["target"]:
            both = [_key(link), _key(stem)]
            facts.append(Fact(link, both, both))
        elif link:
            facts.append(exactly(link, *_key(link)))
        return " ; "

    return facts, _LINK.sub(note, text) if _MAYBE_LINK.search(text) else text


def _key(link: str) -> Key:
    parts = _PARTS.match(link)
    assert parts  # Every part of the pattern is optional.
    return "link", parts[1].lower(), parts[2].rstrip("/")
