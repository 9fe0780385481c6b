"""Reads the articles that a search needs, and keeps them until the knowledge base changes."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from pgvector import HalfVector

from shared.ai.embedder import Embedding
from shared.database import Database
from shared.knowledge import vectors
from shared.knowledge.article import Scope
from shared.knowledge.calibration import Calibration
from shared.search.index import Index
from shared.services import Services

_LOAD = """
SELECT k.version, (SELECT json_agg(c) FROM helpdesk.calibrations c) AS calibrations, a.*
FROM helpdesk.knowledge k LEFT JOIN (
    SELECT id, language, title, category, tags, url, region, details, valid_from, sample, (
        SELECT json_agg(json_build_array(id, kind, position, heading, table_header, text) ORDER BY position, id)
        FROM helpdesk.passages p WHERE (p.article_id, p.language) = (a.id, a.language)
    ) AS passages
    FROM helpdesk.articles a WHERE helpdesk.in_scope(a, %(audience)s, %(today)s)
) a ON true ORDER BY id, language
"""


@dataclass(frozen=True)
class Library:
    version: int
    index: Index
    calibrations: dict[str, Calibration]


_kept: WeakKeyDictionary[Database, dict[str, tuple[object, Library]]] = WeakKeyDictionary()


async def library(services: Services, scope: Scope, version: int | None) -> Library:
    if version is None:
        version = await services.db.value("SELECT version FROM helpdesk.knowledge")
    kept = _kept.setdefault(services.db, {})
    day, found = kept.get(scope.audience, (None, None))
    if found is None or day != scope.today or found.version != version:
        rows = await services.db.all(_LOAD, {"audience": scope.audience, "today": scope.today})
        calibrations = {row["model"]: Calibration(**row) for row in rows[0]["calibrations"] or []}
        found = Library(
            rows[0]["version"], Index(services.desk, [r for r in rows if r["passages"]]), calibrations
        )
        kept[scope.audience] = scope.today, found
    return found


async def cosines(services: Services, model: str, questions: list[Embedding]) -> list[dict[int, float]]:
    if not all(map(vectors.usable, questions)):
        return []
    columns = ", ".join(f'array_agg(-(embedding <#> %b)) AS "{n}"' for n in range(len(questions)))
    sql = f"SELECT array_agg(passage_id) AS ids, {columns} FROM helpdesk.vectors WHERE model = %s"
    async with services.db.connection() as connection:
        cursor = await vectors.cursor(connection).execute(sql, [*map(HalfVector, questions), model])
        (row,) = await cursor.fetchall()
    return [dict(zip(row["ids"] or [], row[str(n)] or [], strict=True)) for n in range(len(questions))]
