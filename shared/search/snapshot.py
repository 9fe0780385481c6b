"""What a process keeps until the knowledge base changes: all of a small one, a sample of a large one."""

import asyncio
import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from weakref import WeakKeyDictionary

from shared.ai.embedder import Embedding
from shared.core.database import Database, Row
from shared.knowledge.calibration import Calibration
from shared.members.scope import Scope
from shared.search.index import Index
from shared.search.phrasings import Profiles
from shared.search.question import Parser
from shared.services import Services

KEPT_PASSAGES = 3000


def texts_sql(passages: str) -> str:
    """The rows that make an `Index`, from a table of passages with a `matchable` column."""
    return f"""
    select a.id, a.language, a.title, a.category, a.tags, a.url, a.region, a.details, a.valid_from, a.sample,
        grouped.passages, (
            select max(position) from helpdesk.passages where (article_id, language) = (a.id, a.language)
        ) as size
    from (
        select article_id, language, json_agg(
            json_build_array(id, kind, position, heading, table_header, text, leads_to, questions, matchable)
            order by position, id
        ) as passages
        from {passages} group by article_id, language
    ) grouped, lateral (
        select * from helpdesk.articles where (id, language) = (grouped.article_id, grouped.language) offset 0
    ) a
    """


# Passage ids are hashes, so the lowest are a fair sample. Being one statement, it sees one version.
_LOAD = f"""
with kept as (
    select p.id, article_id, p.language, kind, position, heading, table_header, text, leads_to,
        questions, true as matchable
    from helpdesk.passages p join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
    where helpdesk.in_scope(a, %(audience)s, %(today)s) order by p.id limit %(limit)s
)
select version,
    array(select distinct language from helpdesk.articles order by 1) as languages,
    (select to_json(c) from helpdesk.calibrations c where model = %(model)s) as calibration,
    (
        select avg(embedding::vector)::text from helpdesk.vectors
        where model = %(model)s and passage_id = any (array(select id from kept))
    ) as centre,
    (select json_agg(texts order by id, language) from ({texts_sql("kept")}) texts) as texts
from helpdesk.knowledge
"""


@dataclass
class Snapshot:
    key: tuple[int, date, str | None]  # The knowledge base's version, the day, and the embedding model.
    index: Index
    calibration: Calibration | None
    centre: Embedding | None  # The mean of the passages' vectors.

    @property
    def whole(self) -> bool:
        return len(self.index.passages) < KEPT_PASSAGES

    @cached_property
    def share(self) -> float:
        """How much of the knowledge base is here."""
        return 1 if self.whole else max(self.index.place_of) / 2**64 + 0.5

    @cached_property
    def understood(self) -> bool:
        """Whether most articles have a text that the embedding model can read."""
        languages = self.calibration.languages if self.calibration else []
        articles = self.index.articles
        return 2 * sum(not texts.keys().isdisjoint(languages) for texts in articles) >= len(articles)

    @cached_property
    def parser(self) -> Parser:
        languages = self.calibration.languages if self.calibration else []
        return Parser(self.index, self.key[1], languages, whole=self.whole)

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles(self.index)


@dataclass
class _Kept:
    snapshot: Snapshot | None = None
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)


_kept: WeakKeyDictionary[Database, dict[str, _Kept]] = WeakKeyDictionary()


async def current(services: Services, scope: Scope, version: int | None) -> Snapshot:
    if version is None:
        version = await services.db.value("select version from helpdesk.knowledge")
    model = services.embedder.model if services.embedder else None
    kept = _kept.setdefault(services.db, defaultdict(_Kept))[scope.audience]
    seen = kept.snapshot
    if seen and seen.key == (version, scope.today, model):
        return seen
    async with kept.loading:
        # Questions that arrive together share one load, which may be of a later version than they saw.
        new = kept.snapshot
        if new is None or new is seen or new.key[0] < version or new.key[1:] != (scope.today, model):
            new = kept.snapshot = await _load(services, scope, model)
        return new


def index_rows(texts: list[Row] | None) -> list[Row]:
    """Dates come as text in JSON."""
    return [
        row | {"valid_from": row["valid_from"] and date.fromisoformat(row["valid_from"])}
        for row in texts or []
    ]


async def _load(services: Services, scope: Scope, model: str | None) -> Snapshot:
    parameters = {"audience": scope.audience, "today": scope.today, "model": model, "limit": KEPT_PASSAGES}
    (row,) = await services.db.all(_LOAD, parameters)
    loaded = Snapshot(
        (row["version"], scope.today, model),
        await asyncio.to_thread(Index, services.desk, index_rows(row["texts"])),  # Up to half a second.
        row["calibration"] and Calibration(**row["calibration"]),
        row["centre"] and json.loads(row["centre"]),
    )
    if not loaded.whole:
        for language in row["languages"]:  # Include a language even if it is too rare to be in the sample.
            loaded.index.in_language(language)
    return loaded
