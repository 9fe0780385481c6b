"""Which generator a folder is written for, which of its files are pages, and where each is published."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Self
from urllib.parse import quote, unquote, urljoin

from functions.ingest.importing.files import File, load
from shared.core.errors import Invalid

MARKDOWN = (".md", ".markdown", ".mdx")
INDEXES = ("index", "_index", "readme")

_SETTINGS = {
    "mkdocs": "mkdocs.yml mkdocs.yaml",
    "jekyll": "_config.yml _config.yaml",
    "hugo": "hugo.toml hugo.yaml config.toml config/_default/hugo.toml config/_default/hugo.yaml "
    "config/_default/config.toml config/_default/config.yaml",
    "honkit": "book.json",
    "obsidian": ".obsidian/app.json",
}
_NOT_PUBLISHED = {"node_modules", "vendor", "_book", "_site", "_layouts", "_includes", "_drafts", "_data"}
_POST = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(.+)")
_POST_STYLES = {
    "date": "/:categories/:year/:month/:day/:title.html",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title.html",
}


@dataclass
class SiteFolder:
    """Paths are those of `File.origin`. For a folder that is no site, `generator` is empty."""

    root: PurePosixPath
    generator: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    base_url: str = ""
    # The front matter of each page, by its path among the pages.
    pages: dict[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: PurePosixPath, files: Sequence[File], base_url: str) -> Self:
        """A folder on disk may be the pages alone, with the settings a level or two above."""
        sent = {file.origin: file.load for file in files}
        written = [file for file in files if file.name.endswith(MARKDOWN)]
        for root in [folder, *folder.parents[:2]]:
            for generator, names in _SETTINGS.items():
                for path in (root / name for name in names.split()):
                    on_disk = path.is_absolute() and Path(path).is_file()
                    if read := partial(load, Path(path)) if on_disk else sent.get(str(path)):
                        site = cls(root, generator, _parse(path, read))
                        site.base_url = base_url or site._own_address()
                        # The console sends a site in parts, and a part may hold no page.
                        is_part = not on_disk and path.name != "config.toml"
                        if is_part or any(site.path_of(file) for file in written):
                            return site
        return cls(folder, base_url=base_url)

    @property
    def name(self) -> str:
        return str(self.settings.get("site_name") or self.settings.get("title") or "")

    def path_of(self, file: File) -> str | None:
        """Its path among the pages, or None if the generator would not publish it."""
        inside = {
            "mkdocs": self.settings.get("docs_dir", "docs"),
            "hugo": self.settings.get("contentDir", "content"),
            "honkit": self.settings.get("root", ""),
        }
        top, origin = self.root / str(inside.get(self.generator, "")), PurePosixPath(file.origin)
        if not origin.is_relative_to(top):
            return None
        path = origin.relative_to(top)
        if self.generator and _NOT_PUBLISHED.intersection(path.parts):
            return None
        if self.generator == "honkit" and path.name == "SUMMARY.md":
            return None
        return None if self.generator == "jekyll" and self._excluded(path) else str(path)

    def address(self, path: str) -> str | None:
        if not self.base_url:
            return None
        front, page = self.pages.get(path, {}), PurePosixPath(path)
        if stated := front.get("permalink") or (self.generator == "hugo" and front.get("url")):
            return self._at(str(stated))
        if path not in self.pages:
            return self._at(path)
        is_index = page.stem.lower() in INDEXES
        bare = str(page.parent if is_index else page.with_suffix("")).removeprefix(".")
        if self.generator == "obsidian":
            return self._at(str(page.with_suffix("")).replace(" ", "+"))
        if self.generator == "jekyll" and path.startswith("_"):
            return self._in_collection(page, front)
        if self.generator == "hugo":
            bare = posixpath.join(posixpath.dirname(bare), str(front["slug"])) if front.get("slug") else bare
            bare = bare.lower().replace(" ", "-")
        return self._at(f"{bare}/" if is_index or self._has_folder_addresses() else f"{bare}.html")

    def link(self, target: str, page: str) -> str | None:
        """Where a link inside the site leads, from this page."""
        name, mark, fragment = target.partition("#")
        path = unquote(name)
        near = posixpath.normpath(posixpath.join(posixpath.dirname(page), path))
        found = next(self._pages_called(near, path.strip("/")), None) if name else page
        if found:
            address = self.address(found)
        elif path.lower().endswith(MARKDOWN) or not self.base_url:
            address = None
        elif path.startswith("/"):
            address = urljoin(self.base_url, quote(path, safe="/?=&"))
        elif PurePosixPath(path).suffix:
            address = self._at(near)
        else:
            address = urljoin(self.address(page) or self.base_url, quote(path, safe="/?=&"))
        return address and address + mark + quote(unquote(fragment))

    def _pages_called(self, near: str, name: str) -> Iterator[str]:
        endings = ("", ".md", "/index.md", "/_index.md")
        yield from (path + end for path in (near, name) for end in endings if path + end in self.pages)
        # Obsidian and Hugo find a page by its name alone, in any folder.
        tails = (f"/{name}".lower(), f"/{name}.md".lower())
        yield from (path for path in self.pages if f"/{path}".lower().endswith(tails))

    def _at(self, path: str) -> str:
        return f"{self.base_url.rstrip('/')}/{quote(re.sub('//+', '/', path).lstrip('/'), safe='/+')}"

    def _own_address(self) -> str:
        stated = self.settings.get("site_url") or self.settings.get("baseURL")
        address = str(stated or f"{self.settings.get('url', '')}{self.settings.get('baseurl', '')}")
        return address if re.fullmatch(r"https?://\S+", address) else ""

    def _has_folder_addresses(self) -> bool:
        if self.generator == "jekyll":
            return str(self.settings.get("permalink")).endswith(("/", "pretty"))
        return self.generator != "honkit" and self.settings.get("use_directory_urls") != "false"

    def _excluded(self, path: PurePosixPath) -> bool:
        patterns = [str(pattern).strip("/") for pattern in self.settings.get("exclude") or []]
        if any(fnmatch(str(each), pattern) for each in (path, *path.parents[:-1]) for pattern in patterns):
            return True
        shown = ["_posts", *(self.settings.get("include") or [])]
        shown += [f"_{name}" for name in self.settings.get("collections") or []]
        return path.parts[0].startswith("_") and path.parts[0] not in shown

    def _in_collection(self, page: PurePosixPath, front: Mapping[str, Any]) -> str | None:
        name, stem = page.parts[0][1:], page.stem
        listed = self.settings.get("collections")
        collection = (listed.get(name) if isinstance(listed, dict) else None) or {}
        parts = {"collection": name, "path": "/".join([*page.parts[1:-1], stem]), "output_ext": ".html"}
        if name == "posts" and (post := _POST.fullmatch(stem)):
            style = str(collection.get("permalink") or self.settings.get("permalink") or "date")
            pattern, stem = _POST_STYLES.get(style, style), post[4]
            named = front.get("categories") or front.get("category") or []
            categories = "/".join(map(str, named.split() if isinstance(named, str) else named)).lower()
            parts |= {"year": post[1], "month": post[2], "day": post[3], "categories": categories}
        elif collection.get("output") == "true":
            ending = "/" if self._has_folder_addresses() else ".html"
            pattern = str(collection.get("permalink") or f"/:collection/:path{ending}")
        else:
            return None  # It is shown inside other pages, and has none of its own.
        parts |= {"name": stem} | dict.fromkeys(("title", "slug"), str(front.get("slug") or stem))
        path = re.sub(r":([a-z_]+)", lambda found: parts.get(found[1], found[0]), pattern)
        return None if ":" in path else self._at(path)


def _parse(path: PurePosixPath, read: Callable[[], bytes]) -> Mapping[str, Any]:
    """YAML is read as plain text, lists and tables, since MkDocs' settings name Python objects."""
    parsers: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": json.loads}
    import yaml  # Only a site generator's folder needs it.

    with suppress(Invalid, ValueError, yaml.YAMLError, RecursionError):
        parse = parsers.get(path.suffix, partial(yaml.load, Loader=yaml.BaseLoader))
        if isinstance(settings := parse(read().decode("utf-8-sig")), dict):
            return settings
    return {}
