"""Markdown to HTML that is safe to insert: no raw HTML, no images, and few kinds of link."""

import re

from markdown_it import MarkdownIt

_LINK = re.compile(r"(https?://|mailto:|tel:)", re.IGNORECASE)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINK.match(url))


_parser = _Parser("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


def to_html(text: str) -> str:
    html: str = _parser.render(text)
    return html


def escape(text: str) -> str:
    """Make a name or title safe to put inside Markdown."""
    return re.sub(r"([\\`*_\[\]<>&|])", r"\\\1", text)
