"""Which file each stored article came from, so that one file never silently replaces another's."""

import os
from collections import ChainMap, Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path, PurePath
from typing import Self

from shared.database import Row
from shared.errors import Invalid
from shared.importing import values
from shared.importing.reading import Reading
from shared.knowledge.article import Article
from shared.services import Services

Key = tuple[str, str | None]
"""An article's id and language."""

_STORED = """
select id, language, origin, sha256(convert_to(content, 'UTF8')) as digest
from helpdesk.articles order by id, language
"""


def key_of(article: Article) -> Key:
    return article.id, article.language


class Owners:
    def __init__(self, rows: list[Row]) -> None:
        self._stored: dict[Key, Row] = {(row["id"], row["language"]): row for row in rows}
        self._taken: dict[Key, tuple[Reading, Article]] = {}  # By the files of this batch.
        self._by_origin: dict[str | None, list[Key]] = {}
        for key, row in self._stored.items():
            self._by_origin.setdefault(row["origin"], []).append(key)

    @classmethod
    async def load(cls, services: Services) -> Self:
        return cls(await services.db.all(_STORED))

    def place(self, reading: Reading, origin: str) -> list[Article]:
        """The file's articles, under the ids that they may have. Clashes join its warnings."""
        placed: dict[Key, tuple[Reading, Article]] = {}
        taken = ChainMap(placed, self._taken)
        clashes: Counter[Key] = Counter()
        renamed, repeated = [], []
        for article in reading.articles:
            wanted, by_chance = key_of(article), article.id in reading.chance_ids
            key = (by_chance and self._earlier_key(reading, origin)) or wanted
            if key in taken and taken[key][1] == article:
                repeated.append(f'"{article.id}"')
                continue
            if key in taken and not by_chance:
                other = "earlier in this file" if key in placed else f"by {taken[key][0].name}"
                raise Invalid(f'The id "{article.id}" is already used {other}. Give each its own.')
            while by_chance and (key in taken or not self._may_replace(key, article, origin)):
                clashes[wanted] += 1
                key = f"{article.id[:190]}-{clashes[wanted] + 1}", article.language
            if clashes[wanted] and key not in self._stored:
                renamed.append(f'"{key[0]}"')
            placed[key] = reading, article.model_copy(update={"id": key[0]})
        self._taken |= placed
        if renamed:
            new = values.some(dict.fromkeys(renamed))
            reading.warnings.append(f"Another article has the same name, so both are kept. New: {new}.")
        if repeated:
            reading.warnings.append(
                f"Given twice, and imported once: {values.some(dict.fromkeys(repeated))}."
            )
        return [article for _, article in placed.values()]

    def left_behind(self, origin: str) -> list[Key]:
        """What a file gave on an earlier import, and no file of this batch gives."""
        return [key for key in self._by_origin.get(origin, []) if key not in self._taken]

    def gone_from(self, paths: Sequence[Path]) -> list[str]:
        """Files that were imported from under these paths and are no longer there."""
        inside = [
            origin for origin in self._by_origin if origin and any(map(Path(origin).is_relative_to, paths))
        ]
        return [origin for origin in inside if not os.path.lexists(origin)]

    def _earlier_key(self, reading: Reading, origin: str) -> Key | None:
        """A document keeps its id, whether it is imported alone or with the folders around it."""
        earlier = self._by_origin.get(origin, [])
        if len(earlier) == len(reading.articles) == 1:
            return earlier[0][0], reading.articles[0].language
        return None

    def _may_replace(self, key: Key, article: Article, origin: str) -> bool:
        stored = self._stored.get(key)
        if stored is None or stored["origin"] == origin:
            return True
        return stored["digest"] == sha256(article.content.encode()).digest() or _moved(
            stored["origin"], origin
        )


def _moved(earlier: str | None, origin: str) -> bool:
    """Whether these are one file. An upload is known by its name alone."""
    if earlier is None or PurePath(earlier).name != PurePath(origin).name:
        return False
    return not all(Path(path).is_absolute() and Path(path).exists() for path in (earlier, origin))
