"""Which file each stored article came from, so that one file never silently replaces another's."""

import os
from collections import ChainMap, Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

from shared.errors import Invalid
from shared.importing import values
from shared.importing.reading import Reading
from shared.knowledge.article import Article
from shared.services import Services

Key = tuple[str, str | None]
"""An article's id and language."""


def key_of(article: Article) -> Key:
    return article.id, article.language


class Owners:
    def __init__(self, stored: dict[Key, str | None]) -> None:
        self._stored = stored
        self._taken: dict[Key, tuple[Reading, Article]] = {}  # By the files of this batch.
        self._by_origin: dict[str | None, list[Key]] = {}
        for key, origin in stored.items():
            self._by_origin.setdefault(origin, []).append(key)

    @classmethod
    async def load(cls, services: Services) -> "Owners":
        rows = await services.db.all("SELECT id, language, origin FROM helpdesk.articles ORDER BY 1, 2")
        return cls({(row["id"], row["language"]): row["origin"] for row in rows})

    def place(self, reading: Reading, origin: str) -> list[Article]:
        """The file's articles, under the ids that they may have. Clashes join its warnings."""
        placed: dict[Key, tuple[Reading, Article]] = {}
        taken = ChainMap(placed, self._taken)
        numbers: Counter[Key] = Counter()
        renamed, repeated, replaced = [], [], []
        for article in reading.articles:
            wanted, by_chance = key_of(article), article.id in reading.chance_ids
            key = self._earlier_key(reading, origin) or wanted if by_chance else wanted
            if key in taken and taken[key][1] == article:
                repeated.append(f'"{article.id}"')
                continue
            if key in taken and not by_chance:
                other = "earlier in this file" if key in placed else f"by {taken[key][0].name}"
                raise Invalid(f'The id "{article.id}" is already used {other}. Give each its own.')
            while by_chance and (key in taken or not _same_file(self._stored.get(key, origin), origin)):
                numbers[wanted] += 1
                key = f"{article.id}-{numbers[wanted] + 1}", article.language
            if numbers[wanted] and key not in self._stored:
                renamed.append(f'"{article.id}" as "{key[0]}"')
            if (earlier := self._stored.get(key, origin)) != origin:
                replaced.append(f'"{key[0]}" from {earlier or "the console or the API"}')
            placed[key] = reading, article.model_copy(update={"id": key[0]})
        self._taken |= placed
        for names, warning in (
            (renamed, "Another article has the same name, so both are kept. Imported"),
            (repeated, "Given twice, and imported once"),
            (replaced, "Takes the place of"),
        ):
            if names:
                reading.warnings.append(f"{warning}: {values.some(dict.fromkeys(names))}.")
        return [article for _, article in placed.values()]

    def left_behind(self, origin: str) -> list[Key]:
        """What a file gave on an earlier import, and no file of this batch gives."""
        return [key for key in self._by_origin.get(origin, []) if key not in self._taken]

    def gone_from(self, paths: Sequence[Path]) -> list[str]:
        """Files that were imported from under these paths and are no longer there."""
        origins = [
            origin for origin in self._by_origin if origin and any(map(Path(origin).is_relative_to, paths))
        ]
        return [origin for origin in origins if not os.path.lexists(origin)]

    def _earlier_key(self, reading: Reading, origin: str) -> Key | None:
        """A document keeps its id, whether it is imported alone or with the folders around it."""
        earlier = self._by_origin.get(origin, [])
        return (
            (earlier[0][0], reading.articles[0].language)
            if len(earlier) == len(reading.articles) == 1
            else None
        )


def _same_file(earlier: str | None, origin: str) -> bool:
    """An upload is known by its name alone, and a file that has moved keeps its articles."""
    if earlier is None or earlier == origin:
        return earlier is not None
    both_exist = all(Path(path).is_absolute() and Path(path).exists() for path in (earlier, origin))
    return PurePath(earlier).name == PurePath(origin).name and not both_exist
