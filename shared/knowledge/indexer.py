"""Keeps the passages table in step with the articles and their phrasings."""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator

from shared.core.database import Connection, Row
from shared.core.desk import Desk
from shared.knowledge.passage import Passage
from shared.text.grammar import grammar
from shared.text.markdown import without_struck

_ADD = """
with added as (
    insert into helpdesk.passages as p
    select * from json_populate_recordset(null::helpdesk.passages, %s)
    on conflict (id) do update
    set (position, table_header, text) = (excluded.position, excluded.table_header, excluded.text),
        terms = case when p.questions is null then excluded.terms else p.terms end
    returning id
)
insert into helpdesk.vectors (passage_id) select id from added on conflict do nothing
"""

_DROP_OTHERS = """
delete from helpdesk.passages p using unnest(%s::text[], %s::text[]) as changed (id, language)
where (p.article_id, p.language) = (changed.id, changed.language)
    and p.kind <> 'phrasing' and p.id not in (select unnest(%s::bigint[]))
"""

_PHRASINGS_TO_SHARE = """
select a.id, a.language, array_agg(distinct p.text) as phrasings
from helpdesk.articles a join helpdesk.passages p on p.article_id = a.id and p.language <> a.language
where a.id = any (%s) and p.kind = 'phrasing' group by a.id, a.language
"""


async def index(connection: Connection, desk: Desk, articles: list[Row]) -> list[int]:
    """Replace the passages of these articles, and return the ids of the new ones."""
    rows = await asyncio.to_thread(_passage_rows, desk, articles)  # A long article takes seconds.
    ids = [article["id"] for article in articles]
    languages = [article["language"] for article in articles]
    await connection.execute(_DROP_OTHERS, [ids, languages, [row["id"] for row in rows]])
    # Phrasings belong to an id, so a text in a new language takes them on.
    for article in await (await connection.execute(_PHRASINGS_TO_SHARE, [ids])).fetchall():
        rows += _phrasing_rows(desk, article, article["phrasings"])
    return await _add(connection, rows)


async def add_phrasings(
    connection: Connection, desk: Desk, articles: list[Row], phrasings: list[str]
) -> list[int]:
    return await _add(connection, [row for one in articles for row in _phrasing_rows(desk, one, phrasings)])


async def _add(connection: Connection, rows: list[Row]) -> list[int]:
    await connection.execute(_ADD, [json.dumps(rows, ensure_ascii=False)])
    return [row["id"] for row in rows]


def _phrasing_rows(desk: Desk, article: Row, phrasings: list[str]) -> list[Row]:
    passages = [Passage(text, kind="phrasing") for text in dict.fromkeys(phrasings)]
    return [row | {"position": 0} for row in _rows(desk, article, passages)]


def _passage_rows(desk: Desk, articles: list[Row]) -> list[Row]:
    from shared.knowledge.splitter import split

    rows: list[Row] = []
    for article in articles:
        passages = split(without_struck(article["content"]) or article["content"])
        rows += _rows(desk, article, [Passage(article["title"], kind="title"), *passages])
    return rows


def _rows(desk: Desk, article: Row, passages: Iterable[Passage]) -> Iterator[Row]:
    terms = grammar(desk, article["language"]).terms
    repeats: Counter[object] = Counter()
    for position, passage in enumerate(passages):
        title, text = passage.to_embed(article.get("title", ""))
        identity = (article["id"], article["language"], passage.kind, title, passage.heading, text)
        repeats[identity] += 1
        digest = hashlib.blake2b(json.dumps([identity, repeats[identity]]).encode(), digest_size=8).digest()
        tags = " ".join(article["tags"]) if passage.kind == "title" else ""
        yield {
            "id": int.from_bytes(digest, signed=True),
            "article_id": article["id"],
            "language": article["language"],
            "kind": passage.kind,
            "position": position,
            "heading": passage.heading,
            "table_header": passage.table_header,
            "text": passage.text,
            "terms": sorted(set(terms(f"{title} {text} {tags}"))),
        }
