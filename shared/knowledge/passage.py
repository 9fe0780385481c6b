"""The piece of an article that search matches."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    heading: str = ""  # The headings above it, outermost first.
    table_header: str = ""  # The column names, when it continues a table.
    kind: Literal["text", "title", "phrasing"] = "text"

    @property
    def readable(self) -> str:
        return (self.table_header + self.text).strip()

    def to_embed(self, title: str) -> tuple[str, str]:
        """A title or a phrasing is compared whole with a question, so nothing is put in front of it."""
        if self.kind != "text":
            return "", self.text
        return " › ".join(filter(None, (title, self.heading))), " ".join(self.readable.split())
