"""Which file each stored article came from, so that one file never silently replaces another's."""

from itertools import count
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
        self.stored = stored
        self._taken: dict[Key, tuple[Reading, Article]] = {}  # By the files of this batch.
        self._by_origin: dict[str | None, list[Key]] = {}
        for key, origin in stored.items():
            self._by_origin.setdefault(origin, []).append(key)

    @classmethod
    async def load(cls, services: Services) -> "Owners":
        rows = await services.db.all(
            "SELECT id, language, origin FROM helpdesk.articles ORDER BY id, language"
        )
        return cls({(row["id"], row["language"]): row["origin"] for row in rows})

    def place(self, reading: Reading, origin: str) -> list[Article]:
        """The file's articles, under the ids that they may have. Clashes join its warnings."""
        placed: dict[Key, Article] = {}
        renamed, repeated, replaced = [], [], {}
        for wanted in reading.articles:
            for number in count(1):
                article = wanted.model_copy(update={"id": f"{wanted.id}-{number}"}) if number > 1 else wanted
                key = key_of(article)
                holder, held = (reading, placed[key]) if key in placed else self._taken.get(key, (None, None))
                by_chance = wanted.id in reading.chance_ids
                if holder is None and (not by_chance or _same_file(self.stored.get(key, origin), origin)):
                    placed[key] = article
                    break
                if held == article:
                    repeated.append(article.id)
                    break
                if holder and not by_chance:
                    other = "earlier in this file" if holder is reading else f"by {holder.name}"
                    raise Invalid(f'The id "{article.id}" is already used {other}. Give each its own.')
            if number > 1 and held is None:
                renamed.append(f'"{wanted.id}" as "{article.id}"')
            if held is None and not _same_file(earlier := self.stored.get(key, origin), origin):
                replaced[f'"{article.id}" from {earlier or "the console or API"}'] = None
        self._taken |= {key: (reading, article) for key, article in placed.items()}
        for names, warning in (
            (renamed, "Another article has the same name, so both are kept"),
            (repeated, "Given twice, and imported once"),
            (replaced, "Replaced"),
        ):
            if names:
                reading.warnings.append(f"{warning}: {values.some(names)}.")
        return list(placed.values())

    def left_behind(self, origin: str) -> list[Key]:
        """What a file gave on an earlier import, and no file of this batch gives."""
        return [key for key in self._by_origin.get(origin, []) if key not in self._taken]

    def origins_under(self, path: Path) -> list[str]:
        return [origin for origin in self._by_origin if origin and Path(origin).is_relative_to(path)]


def _same_file(earlier: str | None, origin: str) -> bool:
    """An upload is known by its name alone, and a file that has moved keeps its articles."""
    if earlier is None or earlier == origin:
        return earlier is not None
    both_exist = all(Path(path).is_absolute() and Path(path).exists() for path in (earlier, origin))
    return PurePath(earlier).name == PurePath(origin).name and not both_exist
