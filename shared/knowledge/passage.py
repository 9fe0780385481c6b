"""The piece of an article that search matches."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from shared.text.markdown import without_struck
from shared.text.tokeniser import search_words

Kind = Literal["text", "title", "phrasing"]

_STILL_THE_SAME = 0.2
_MARKUP = re.compile(
    r"(?:^|(?=[(*_<`\[\]\\]))(?:"  # Most places fail this one test, and skip the rest.
    r"(?<=\])\([^()\s]*(?: \"[^\"]*\")?\)"  # A link's address.
    r"|(?<=\[)[*_](?=[^\W\d])|(?<=\w)[*_](?=\]\()"  # Emphasis on a link's words.
    r"|</?[a-z][a-z0-9]*(?: [^<>]{0,500})?/?>|^[ \t|:-]*-{3}[ \t|:-]*$|^ *(?:#{1,6}|>) "
    r"|[`\[\]]|(?<![\d*])\*{2,3}(?!\*)|(?<=\d)\*\*(?![\d*])|(?<!\S)[*_](?=[^\W\d])|(?<=\S)[*_](?![^\s.,:;])|\\(?=\W))",
    re.MULTILINE,
)


def plain(text: str) -> str:
    """The words that a reader sees, on one line."""
    return " ".join(_MARKUP.sub("", without_struck(text)).split())


def place_of(passage: str, among: Iterable[str]) -> int | None:
    """Where a passage that once read like this stands after its article was edited."""
    chosen = set(search_words(passage))
    likeness = [
        len(words & chosen) / (len(words | chosen) or 1) for words in map(set, map(search_words, among))
    ]
    return likeness.index(max(likeness)) if max(likeness, default=0) >= _STILL_THE_SAME else None


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    heading: str = ""  # The headings above it, outermost first.
    table_header: str = ""  # The column names, when it continues a table.
    kind: Kind = "text"

    @property
    def readable(self) -> str:
        return (self.table_header + self.text).strip()

    def to_embed(self, title: str) -> tuple[str, str]:
        """A title or a phrasing is compared whole with a question, so nothing is put in front of it."""
        if self.kind != "text":
            return "", self.text
        return " › ".join(filter(None, (title, plain(self.heading)))), plain(self.readable) or self.readable
