"""The staff's list of articles."""

from datetime import date, datetime

from shared.knowledge.words import words_in
from shared.models import Model
from shared.services import Services

_LIST = r"""
WITH matching AS (
    SELECT id, max(updated_at) AS updated_at FROM helpdesk.articles
    WHERE (%(category)s::text IS NULL OR category = %(category)s) AND (
        %(words)s::text[] = '{}'
        OR regexp_replace(
            lower(normalize(concat_ws(' ', id, title, array_to_string(tags, ' '), content), NFKD)),
            '[\u0300-\u036f]|(?<=\d),(?=\d)', '', 'g'
        ) LIKE ALL (%(words)s)
    )
    GROUP BY id
)
SELECT (SELECT count(*) FROM matching) AS total, ARRAY(
    SELECT to_jsonb(page) || jsonb_build_object('texts', (
        SELECT jsonb_agg(to_jsonb(a) - 'content' ORDER BY language)
        FROM helpdesk.articles a WHERE a.id = page.id
    ))
    FROM (SELECT * FROM matching ORDER BY updated_at DESC, id LIMIT %(limit)s OFFSET %(offset)s) page
    ORDER BY updated_at DESC, id
) AS articles
"""


class ListedText(Model):
    language: str
    title: str
    category: str | None
    region: str | None
    valid_from: date | None
    valid_until: date | None
    public: bool
    active: bool
    sample: bool
    origin: str | None
    updated_at: datetime


class Listed(Model):
    id: str
    updated_at: datetime
    texts: list[ListedText]


class ArticlePage(Model):
    total: int
    articles: list[Listed]


async def page(
    services: Services, words: str = "", *, category: str | None = None, limit: int = 50, offset: int = 0
) -> ArticlePage:
    """Articles that hold all the words, in scope or not, the last changed first."""
    patterns = [f"%{word}%" for word in words_in(words)]
    parameters = {"words": patterns, "category": category, "limit": limit, "offset": offset}
    return ArticlePage.model_validate(await services.db.one(_LIST, parameters))
