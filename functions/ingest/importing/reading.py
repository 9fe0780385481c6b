"""What one file holds: its articles, and what the admin should know about the way they were read."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from pydantic import ValidationError

from functions.ingest.importing import formatting, front_matter, values
from functions.ingest.importing.text import clean, one_line
from shared.core.errors import Invalid
from shared.core.models import explain
from shared.knowledge.article import MAX_CHARACTERS, Article
from shared.text.markdown import without_struck

MAX_ARTICLES = 10_000
_ID_LENGTH = 120
_TITLE_LENGTH = 500
_OPENING_HEADING = re.compile(r"#{1,6} +(.+)|(.+)\n=+ *(?:\n|$)")
_TITLE_BELOW_LETTERHEAD = re.compile(r"(?:[^#`|\n].{0,100}\n+){1,4}# +(.+)")
_UNREADABLE_STRETCH = re.compile(r"{0}(?:[ \d]*{0})+".format(re.escape(formatting.UNREADABLE)))
_FONT = f"Text was left out where it says {formatting.UNREADABLE}. {formatting.FONT_ADVICE}"
_INLINE_MARKS = re.compile(r"\]\([^()]*\)|[*`\[\]\\]| #+$")


@dataclass
class Reading:
    name: str
    articles: list[Article] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The id was made from a file name, title or row number, so another file may produce the same id.
    derived_ids: set[str] = field(default_factory=set)
    # The fields that the file has a place for. Leaving one of these empty clears it; others stay as stored.
    says: set[str] = field(default_factory=set)
    document: Article | None = None  # The article that is the file as a whole, and no row of it.
    around: list[str] = field(default_factory=list)  # A web page's header, sidebars and footer.

    def add_document(self, content: str, **fields: Any) -> None:
        """Add a whole file as one article. Its name stands in for what `fields` leave out."""
        content = clean(content).rstrip().lstrip("\n")
        content = _UNREADABLE_STRETCH.sub(formatting.UNREADABLE, content)
        if formatting.UNREADABLE in content and not any(
            map(str.isalpha, content.replace(formatting.UNREADABLE, ""))
        ):
            raise Invalid(f"The text cannot be read. {formatting.FONT_ADVICE}")
        if not any(character.isalnum() for character in content):
            raise Invalid("No text was found. If the file holds pictures of text, type it out or run OCR.")
        path, language = self._split_name()
        if language:
            fields.setdefault("language", language)
        if not fields.get("title"):
            fields["title"] = _opening_heading(content)[:_TITLE_LENGTH] or self.title_from_name
        self.add({**fields, "content": content}, named_after=str(path))
        self.document = self.articles[-1]

    def add_printed(self, content: str) -> None:
        """Add a document that was laid out for paper."""
        content = front_matter.without_contents(content)
        self.add_document(content, title=one_line(front_matter.title(content, self.title_from_name)))

    def add(self, fields: dict[str, Any], *, named_after: str = "") -> None:
        check_length(len(fields.get("content") or ""))
        if (
            formatting.UNREADABLE in f"{fields.get('title')}{fields.get('content')}"
            and _FONT not in self.warnings
        ):
            self.warnings.append(_FONT)
        if "id" not in fields:
            fields = {**fields, "id": values.slug(named_after)[:_ID_LENGTH].strip("-") or "article"}
            self.derived_ids.add(fields["id"])
        try:
            self.articles.append(Article.model_validate(fields))
        except ValidationError as error:
            raise Invalid(f"{explain(error)}.") from None

    @property
    def title_from_name(self) -> str:
        words = one_line(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", self._split_name()[0].name)) or "Untitled"
        return words[0].upper() + words[1:_TITLE_LENGTH]

    def _split_name(self) -> tuple[PurePosixPath, str | None]:
        """`fees.lus.md` is the Mizo text of `fees`."""
        path = PurePosixPath(one_line(self.name) or "untitled").with_suffix("")
        language = values.LANGUAGES.get(path.suffix[1:].lower())
        return path.with_suffix("") if language else path, language


def check_count(entries: int) -> None:
    if entries > MAX_ARTICLES:
        raise Invalid(f"The file holds more than {MAX_ARTICLES:,} articles. Split it.")


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Invalid(f"The text is longer than {MAX_CHARACTERS:,} characters. Split it into several files.")


def _opening_heading(content: str) -> str:
    found = _OPENING_HEADING.match(content[:1000]) or _TITLE_BELOW_LETTERHEAD.match(content[:1000])
    return one_line(_INLINE_MARKS.sub("", without_struck(found[found.lastindex or 1]))) if found else ""
