"""The files of a batch: uploaded, or found on disk."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from functions.ingest.importing import formats
from functions.ingest.importing.reading import Reading
from functions.ingest.importing.text import one_line
from shared.core.errors import Invalid

_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")


@dataclass(frozen=True)
class File:
    name: str  # As the admin knows it: an upload's name, or the path inside a folder.
    origin: str  # As the store records it: an upload's name, or the full path.
    load: Callable[[], bytes]
    read: Callable[[str, bytes], Reading] = formats.read


def uploaded(name: str, load: Callable[[], bytes]) -> File:
    name = one_line(name).replace("\\", "/").lstrip("/")[-500:]
    return File(name, name, cache(load))  # A stream gives its bytes only once.


def found_at(paths: Iterable[Path]) -> list[File]:
    """These files, and those anywhere inside these folders, each once."""
    files: dict[Path, File] = {}
    for given in paths:
        root = given.resolve(strict=True)
        for path in _walk(root) if root.is_dir() else [root]:
            name = path.relative_to(root).as_posix() if path != root else given.name
            files.setdefault(path, File(one_line(name), _storable(path), partial(load, path)))
    return list(files.values())


def load(path: Path) -> bytes:
    try:
        formats.check_size(path.stat().st_size)
        if not path.is_file():
            raise Invalid("This is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise Invalid(f"The file cannot be opened: {error.strerror}.") from None


def _walk(folder: Path) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    # A browser saves a page's pictures and scripts in a folder beside it.
    beside_pages = {f"{entry.stem}_files" for entry in entries if entry.suffix.lower() in (".html", ".htm")}
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _LITTER or entry.name in beside_pages:
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _walk(entry)
        else:
            yield entry


def _storable(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
