"""A batch's files sorted into pages, other documents, and what is no knowledge, such as code."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote_to_bytes

from functions.ingest.generators import pages
from functions.ingest.generators.site import MARKDOWN, SiteFolder
from functions.ingest.importing.files import File
from functions.ingest.scans.pictures import PICTURES
from shared.core.errors import Invalid

_WEB_PAGES = (".html", ".htm")
_DOCUMENTS = (".pdf", ".docx", ".doc", ".xlsx", ".xls", ".pptx", ".odt")
_CODE = """.css .scss .sass .less .js .mjs .ts .jsx .tsx .map .py .rb .go .sh .php .yml .yaml .toml .lock .mod
.sum .ini .cfg .svg .ico .woff .woff2 .ttf .otf .eot gemfile makefile dockerfile cname license package.json
package-lock.json requirements.txt"""


@dataclass
class Sorted:
    to_read: list[File] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def sort(files: Sequence[File], base_url: str = "") -> Sorted:
    by_folder = defaultdict(list)
    for file in files:
        depth = len(PurePosixPath(file.name).parts)
        by_folder[PurePosixPath(*PurePosixPath(file.origin).parts[: -depth or None])].append(file)
    result, in_a_site = Sorted(), False
    for folder, inside in by_folder.items():
        site = SiteFolder.of(folder, inside, base_url)
        in_a_site |= bool(site.generator)
        shown = _shown_in_pages(inside)
        for file in inside:
            path, ending = site.path_of(file), _ending(file)
            front = pages.front_matter(file) if path and ending in MARKDOWN + _WEB_PAGES else {}
            if path and (ending in MARKDOWN or front):
                site.pages[path] = front
                result.to_read.append(replace(file, read=partial(pages.read, site, path)))
            elif _is_wanted(site, file, shown):
                result.to_read.append(file)
            else:
                result.passed_over.append(file.name)
    # Somebody who sends nothing else should hear why each file cannot be read.
    return result if result.to_read or in_a_site else Sorted(list(files))


def _is_wanted(site: SiteFolder, file: File, shown: bytes) -> bool:
    name, ending = PurePosixPath(file.name).name, _ending(file)
    if site.generator:
        published = site.path_of(file) or file.name.startswith("static/")
        return bool(published) and ending in _DOCUMENTS
    if ending in PICTURES:
        return name.encode() not in shown
    return {ending, name.lower()}.isdisjoint(_CODE.split())


def _shown_in_pages(files: list[File]) -> bytes:
    """The pages' sources, in which to look for a picture's name."""
    sources = []
    if any(_ending(file) in PICTURES for file in files):
        for file in files:
            with suppress(Invalid):
                sources += [unquote_to_bytes(file.load())] if _ending(file) in MARKDOWN + _WEB_PAGES else []
    return b"\n".join(sources)


def _ending(file: File) -> str:
    return PurePosixPath(file.name).suffix.lower()
