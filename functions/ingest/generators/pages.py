"""A page's source into an article: its text as the site shows it, a title and its address."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from functions.ingest.generators import templates
from functions.ingest.generators.site import INDEXES, MARKDOWN, SiteFolder
from functions.ingest.importing import formats, records, values
from functions.ingest.importing.files import File
from functions.ingest.importing.reading import Reading
from functions.ingest.importing.text import clean
from shared.core.errors import Invalid

EMPTY = "The page has no text of its own."

# Front matter that tells a generator how to show a page. It is dropped without a warning.
_FOR_GENERATORS = {"layout", "permalink", "slug", "weight", "aliases", "date", "hide", "sitemap", "published"}
_FOR_GENERATORS |= {"nav_order", "parent", "menu", "toc", "type", "linktitle", "cssclasses", "publish"}


def front_matter(file: File) -> Mapping[str, Any]:
    from functions.ingest.importing import markdown

    with suppress(Invalid):  # Reading the page reports it.
        return markdown.split(file.load(), [])[0]
    return {}


def read(site: SiteFolder, path: str, name: str, data: bytes) -> Reading:
    from functions.ingest.generators import dialects
    from functions.ingest.importing import markdown

    is_html = not name.lower().endswith(MARKDOWN)
    if formats.reader_for("page.md", data) != "markdown":
        return formats.read(name, data)
    reading = Reading(name)
    front, body = markdown.split(data, reading.warnings)
    # An export holds articles exactly as they are stored.
    if front.get("verbatim") or {"id", "title", "language"} <= front.keys():
        return formats.read(name, data)

    missed: list[str] = []
    extra = site.settings.get("extra")
    known = {"site": {"baseurl": "", **site.settings}, "config": site.settings, "page": front}
    known |= extra if isinstance(extra, dict) else {}
    render = partial(templates.render, values=known, missed=missed, is_template=site.generator == "jekyll")
    with formats.refusing_damage():
        body = dialects.plain(clean(body), render, partial(site.link, page=path), is_html=is_html)
    if site.generator and not re.search(r"(?m)^(?!#).*[^\W_]", body):
        raise Invalid(EMPTY)
    if missed:
        tags = values.some(map(values.shown, dict.fromkeys(missed)))
        reading.warnings.append(f"Filled in only when the site is built, so left out: {tags}.")

    fields = _own_fields(site, front)
    if not _gives(fields, "url") and (address := site.address(path)):
        fields["url"] = address
    markdown.add(reading, fields, body, says_all=bool(front))
    if site.generator and "url" not in fields:
        reading.says.discard("url")  # Forgetting --base-url once must not take the links away.
    [article] = reading.articles
    if not _gives(fields, "title"):
        article.title = _title(site, PurePosixPath(path), reading, article.title)
    return reading


def _gives(fields: Mapping[str, Any], name: str) -> bool:
    return any(value and records.column(key) == records.Column(name) for key, value in fields.items())


def _own_fields(site: SiteFolder, front: Mapping[str, Any]) -> dict[str, Any]:
    fields = {key: value for key, value in front.items() if key.lower() not in _FOR_GENERATORS}
    if "false" in (str(front.get(key)).lower() for key in ("published", "publish")):
        fields["draft"] = "true"
    if site.generator:
        # A theme has its own uses for names such as `link`, `text` and `id`.
        kept = ("title", "tags", "category", "draft", "public", "valid_from", "valid_until", "phrasings")
        fields = {
            key: value for key, value in fields.items() if key in (*kept, "region", "active", "language")
        }
        if not isinstance(fields.get("category", ""), str):
            del fields["category"]
    return fields


def _title(site: SiteFolder, path: PurePosixPath, reading: Reading, found: str) -> str:
    """`found` is the opening heading, or else the file's name."""
    if path.stem.lower() in INDEXES:
        if found.strip("_ ").lower() not in (*INDEXES, "home", "overview", "introduction"):
            return found
        named = path.parent.name or site.name or site.root.name
        return Reading(f"{named}.md").title_from_name if named else found
    # Obsidian shows a note under its file's name, and a lesser heading names only the first section.
    opens_with_section = site.generator and reading.articles[0].content.startswith("##")
    if site.generator == "obsidian" or opens_with_section or found == reading.title_from_name:
        undated = re.sub(r"^\d{4}-\d\d-\d\d-(?=\D)", "", path.name) if site.generator else path.name
        return Reading(undated).title_from_name
    return found
