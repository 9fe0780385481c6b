"""Which stored article each article of a file is, so that a file neither doubles nor replaces another's."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import md5
from itertools import count
from pathlib import Path, PurePath
from typing import Self

from functions.ingest.importing import values
from functions.ingest.importing.reading import Reading
from functions.ingest.merge import ImportedText, Key, key_of
from shared.core.database import Connection, Row
from shared.core.errors import Invalid
from shared.knowledge import phrasings
from shared.knowledge.article import Article

# Thresholds on the share of words in common. Of 970 pairs of different articles, 3 reach the first.
_ALIKE = 0.5
_UNRELATED = 0.3
_NEARLY_THE_SAME = 0.8
_MOST_COMPARISONS = 250_000
_WORD = re.compile(r"[^\W\d]+")
# An answer such as "Yes" may belong to any question.
_BARE_ANSWER = re.compile(r"\D{,7}")

_LIVE = "select to_jsonb(a) - 'content' as text, md5(content) as digest from helpdesk.articles a order by id"
_DELETED = """
select distinct on (id, language) id, language,
    article ->> 'title' as title, md5(article ->> 'content') as digest
from helpdesk.article_versions v
where not exists (select from helpdesk.articles a where (a.id, a.language) = (v.id, v.language))
order by id, language, version desc
"""
_IMPORTED = """
select * from (
    select id, language, i.origin, apart, imported_at,
        coalesce(said ->> 'title', title) as title, coalesce(said ->> 'content', content) as content
    from helpdesk.imports i left join helpdesk.articles using (id, language)
) imported where content is not null
"""
_EVERY_SOURCE = f"""
select id, language, origin, title, md5(content) as digest from ({_IMPORTED} and not apart) own
order by imported_at desc
"""
_TAUGHT = """
select id, language, title, content from helpdesk.articles a where id = any (%s)
    and exists (select from helpdesk.passages where article_id = a.id and kind = 'phrasing')
"""

Texts = list[Article]
"""One row or document, in each of its languages."""


class Owners:
    """It must be loaded and used while other writers wait."""

    def __init__(self, connection: Connection, batch: Collection[str]) -> None:
        self._connection = connection
        self._batch = batch
        self._live: dict[Key, Row] = {}
        self._deleted: set[Key] = set()
        self._deleted_ids: set[str] = set()
        self._sources: dict[Key, list[str]] = defaultdict(list)
        self._by_text: dict[tuple[str | None, str], list[Row]] = defaultdict(list)
        self._by_origin: dict[str | None, list[Key]] = defaultdict(list)
        self._taken: dict[Key, tuple[Reading, Article]] = {}  # Taken by the files of this batch.
        self._repeated: set[Key] = set()  # Taken by copies in this batch.

    @classmethod
    async def load(cls, connection: Connection, batch: Collection[str]) -> Self:
        """`batch` has the origins of the files that will be placed."""
        self = cls(connection, batch)
        async for row in await connection.execute(_EVERY_SOURCE):
            self._sources[row["id"], row["language"]].append(row["origin"])
            self._by_text[row["language"], row["digest"]].append(row)
        async for row in await connection.execute(_LIVE):
            text = row["text"]
            self._live[text["id"], text["language"]] = text
            self._by_origin[text["origin"]].append((text["id"], text["language"]))
            self._by_text[text["language"], row["digest"]].append(text | {"origin": None})
        async for row in await connection.execute(_DELETED):
            self._deleted.add((row["id"], row["language"]))
            self._by_text[row["language"], row["digest"]].append(row | {"origin": None})
        self._deleted_ids = {id for id, _ in self._deleted} - {id for id, _ in self._live}
        return self

    async def place(self, reading: Reading, origin: str) -> list[ImportedText]:
        """The file's articles, under the ids that they may have. Clashes join its warnings."""
        source, earlier = await self._earlier(reading, origin)
        rows = list(_rows(self._once_each(reading)))
        stated = {key_of(text) for row in rows for text in row if text.id not in reading.derived_ids}
        earlier = [old for old in earlier if old["apart"] or not _among(old, self._taken, stated)]
        derived = [row for row in rows if row[0].id in reading.derived_ids]
        found = dict(zip(map(id, derived), self._recognise(derived, earlier, reading), strict=True))
        reserved = {old["id"] for old in found.values() if old} | {key[0] for key in stated}
        before = {(old["id"], old["language"]): old for old in earlier}

        entries: list[ImportedText] = []
        renamed, copied = [], []
        for row in rows:
            new_id, follows, apart = row[0].id, source, False
            if old := found.get(id(row)):
                new_id, apart = old["id"], old["apart"] and not self._is_orphan(old, origin)
            elif id(row) in found and (twin := self._twin(row, reading, reserved)):
                new_id, follows, apart = twin["id"], twin["origin"], not self._is_orphan(twin, origin)
                copied += [f'"{new_id}"'] * apart
                reserved.add(new_id)
            elif id(row) in found:
                new_id = self._free_id(row, reserved)
                renamed += [f'"{new_id}"'] * (new_id != row[0].id)
            for text in row:
                article = text.model_copy(update={"id": new_id})
                says = reading.says | text.model_fields_set | {"sample"}
                was = before.get(key_of(article)) if old else None
                doubtful = was is not None and self._may_be_another(text, was, reading, origin, says)
                entries.append(
                    ImportedText(article, says, follows=follows, apart=apart, other_document=doubtful)
                )
                self._take(entries[-1], reading, origin)
        if renamed:
            new = values.some(renamed)
            reading.warnings.append(f"Another article has the same name, so both are kept. New: {new}.")
        if copied:
            reading.warnings.append(f"Already here, so not added again: {values.some(copied)}.")
        return entries

    def left_behind(self, origin: str) -> list[Key]:
        """What a file gave on an earlier import, and no file of this batch gives."""
        keys = self._by_origin.get(origin, [])
        return [key for key in keys if key not in self._taken and key not in self._repeated]

    def gone_from(self, paths: Sequence[Path]) -> list[str]:
        """Files that were imported from under these paths and are no longer there."""
        inside = [
            origin for origin in self._by_origin if origin and any(map(Path(origin).is_relative_to, paths))
        ]
        return [origin for origin in inside if not os.path.lexists(origin)]

    async def successors(self, lost: Collection[Key]) -> dict[phrasings.Key, phrasings.Key]:
        """For lost texts that have phrasings, the text of this batch that is their new edition, if any is.

        Two rows may differ in one word, so one that was there before must also have the same title.
        """
        cursor = await self._connection.execute(_TAUGHT, [[id for id, _ in lost]])
        olds = [old async for old in cursor if _among(old, lost)]
        news = [(vars(article), _words(vars(article))) for _, article in self._taken.values()] if olds else []
        found = {}
        for old in olds:
            words, scored = _words(old), []
            for new, theirs in news:
                same_title = new["title"] == old["title"]
                if new["language"] == old["language"] and (same_title or not _among(new, self._live)):
                    likeness = _likeness(words, theirs)
                    if likeness >= (_ALIKE if same_title else _NEARLY_THE_SAME):
                        scored.append((likeness, new["id"]))
            if scored:
                found[old["id"], old["language"]] = max(scored)[1], old["language"]
        return found

    async def _earlier(self, reading: Reading, origin: str) -> tuple[str, list[Row]]:
        """What this file gave last time, and under which origin, since it may have moved."""
        others = (other for article in reading.articles for other in self._sources.get(key_of(article), []))
        moved = (other for other in others if other not in self._batch and _moved(other, origin))
        for source in filter(None, (origin, next(moved, None))):
            cursor = await self._connection.execute(f"{_IMPORTED} and origin = %s order by id", [source])
            if rows := await cursor.fetchall():
                return source, rows
        return origin, []

    def _once_each(self, reading: Reading) -> list[Article]:
        seen: dict[Key, list[Article]] = defaultdict(list)
        articles, repeated = [], []
        for article in reading.articles:
            key = key_of(article)
            by, taken = self._taken.get(key, (None, None))
            stated = article.id not in reading.derived_ids
            if article in seen[key] or (stated and article == taken):
                repeated.append(f'"{article.id}"')
            elif stated and (seen[key] or by):
                other = f"by {by.name}" if by else "earlier in this file"
                raise Invalid(f'The id "{article.id}" is already used {other}. Give each its own.')
            else:
                seen[key].append(article)
                articles.append(article)
        if repeated:
            twice = values.some(dict.fromkeys(repeated))
            reading.warnings.append(f"Given twice, and imported once: {twice}.")
        return articles

    def _recognise(self, rows: list[Texts], earlier: list[Row], reading: Reading) -> list[Row | None]:
        """For each row, the text that it was last time: the surest signs are tried first, for all rows."""
        found: list[Row | None] = [None] * len(rows)
        used: set[str] = set()

        def waiting() -> list[tuple[int, Row]]:
            return [(n, vars(text)) for n, row in enumerate(rows) if not found[n] for text in row]

        def pair(n: int, old: Row) -> None:
            if not found[n] and old["id"] not in used:
                found[n] = old
                used.add(old["id"])

        def by(sign: Callable[[Row], object], among: list[Row]) -> None:
            index = defaultdict(list)
            for old in among:
                index[sign(old)].append(old)
            for n, text in waiting():
                for old in index.get(sign(text), []):
                    pair(n, old)

        by(lambda text: (text["language"], text["title"], text["content"]), earlier)
        by(lambda text: (text["language"], text["title"]), earlier)
        free = [old for old in earlier if old["id"] not in used and _among(old, self._live)]
        by(lambda text: (text["language"], text["content"]), free)
        if len(waiting()) * len(free) <= _MOST_COMPARISONS:
            olds = [(old, _words(old)) for old in free if old["id"] not in used]
            news = [(n, _words(text)) for n, text in waiting()] if olds else []
            scored = [(_likeness(mine, theirs), n, old) for n, mine in news for old, theirs in olds]
            for _, n, old in sorted((one for one in scored if one[0] >= _ALIKE), key=lambda one: -one[0]):
                pair(n, old)
        by(lambda text: text["id"], earlier)
        # A document keeps its id, whether it is imported alone or with the folders around it.
        if len(earlier) == len(rows) == 1 and rows[0][0] is reading.document:
            pair(0, earlier[0])
        return found

    def _may_be_another(self, text: Article, was: Row, reading: Reading, origin: str, says: set[str]) -> bool:
        """Whether it may be another document of that name. A path is trusted, unless guests gain access."""
        exposed = "public" not in says and self._live.get((was["id"], was["language"]), {}).get("public")
        if not exposed and Path(origin).is_absolute():
            return False
        retitled, rewritten = text.title != was["title"], text.content != was["content"]
        if text is not reading.document:
            return retitled and (rewritten or bool(_BARE_ANSWER.fullmatch(text.content)))
        has_heading = text.title != reading.title_from_name or text.title in text.content[:1000]
        enough = _UNRELATED if has_heading and not exposed else _ALIKE
        return rewritten and (retitled or _likeness(_words(vars(text)), _words(was)) < enough)

    def _twin(self, row: Texts, reading: Reading, reserved: set[str]) -> Row | None:
        """An article that says the same, whatever its file is called."""
        text = row[0]
        settings = text.model_dump(mode="json", include=text.model_fields_set - {"id", "title", "content"})
        untitled = text is reading.document and text.title == reading.title_from_name
        twins = self._by_text.get((text.language, _digest(text)), [])
        for twin in sorted(twins, key=lambda twin: _among(twin, self._deleted)):
            stored = self._live.get((twin["id"], twin["language"]), twin)
            agrees = twin["id"] == text.id or all(stored.get(name, v) == v for name, v in settings.items())
            if twin["id"] not in reserved and agrees and (untitled or twin["title"] == text.title):
                return twin
        return None

    def _is_orphan(self, text: Row, origin: str) -> bool:
        """Whether no other file is the source of this text, as when its own file was renamed."""
        key = text["id"], text["language"]
        if key in self._taken:
            return False
        if key not in self._live:
            return True
        owner = self._live[key]["origin"] or ""
        return Path(owner).is_absolute() and Path(origin).is_absolute() and not os.path.lexists(owner)

    def _free_id(self, row: Texts, reserved: set[str]) -> str:
        """A deleted article keeps its id, so that it can be restored."""
        new_id, numbers = row[0].id, count(2)
        while (
            new_id in self._deleted_ids
            or new_id in reserved
            or any(
                (new_id, text.language) in known
                for text in row
                for known in (self._live, self._deleted, self._taken)
            )
        ):
            new_id = f"{row[0].id[:190]}-{next(numbers)}"
        return new_id

    def _take(self, entry: ImportedText, reading: Reading, origin: str) -> None:
        article = entry.article
        if entry.apart:
            self._repeated.add(key_of(article))
        else:
            self._taken[key_of(article)] = reading, article
            text = article.model_dump(mode="json", exclude={"content"}) | {"origin": origin}
            self._by_text[article.language, _digest(article)].append(text)


def _rows(articles: list[Article]) -> Iterator[Texts]:
    row: Texts = []
    for article in articles:
        if row and (article.id != row[0].id or article.language in {text.language for text in row}):
            yield row
            row = []
        row.append(article)
    if row:
        yield row


def _among(text: Row, *collections: Collection[Key]) -> bool:
    return any((text["id"], text["language"]) in keys for keys in collections)


def _digest(article: Article) -> str:
    return md5(article.content.encode(), usedforsecurity=False).hexdigest()


def _words(text: Row) -> set[str]:
    """Without figures, which are what a new edition changes."""
    return set(_WORD.findall(f"{text['title']} {text['content']}".casefold()))


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _moved(earlier: str, origin: str) -> bool:
    """Whether these may be one file. An upload is known by its name alone."""
    if PurePath(earlier).name != PurePath(origin).name:
        return False
    return not all(Path(path).is_absolute() and Path(path).exists() for path in (earlier, origin))
