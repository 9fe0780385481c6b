"""The staff's list of articles."""

from datetime import date, datetime

from shared.core.models import Model
from shared.services import Services
from shared.text.tokeniser import search_words

_HOLDING = """(id, language) in (
    select article_id, language from unnest(helpdesk.word_queries(%(words)s)) word, lateral (
        select article_id, language from helpdesk.article_words where words @@ word::tsquery offset 0
    ) holding
    group by article_id, language having count(distinct word) = cardinality(helpdesk.word_queries(%(words)s))
)"""

_LIST = """
with matching as (
    select id, max(updated_at) as updated_at from helpdesk.articles
    where (%(category)s::text is null or category = %(category)s) and {holding}
    group by id
)
select (select count(*) from matching) as total, array(
    select to_jsonb(page) || jsonb_build_object('texts', (
        select jsonb_agg(to_jsonb(a) - 'content' order by language)
        from helpdesk.articles a where a.id = page.id
    ))
    from (select * from matching order by updated_at desc, id limit %(limit)s offset %(offset)s) page
    order by updated_at desc, id
) as articles
"""


_ONLY_MEMBERS_READ = """
select coalesce(not bool_or(public), false) from helpdesk.articles a where helpdesk.in_scope(a, 'members', %s)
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
    stale_figures: list[str]
    updated_at: datetime


class ListedArticle(Model):
    id: str
    updated_at: datetime
    texts: list[ListedText]


class ArticlePage(Model):
    total: int
    articles: list[ListedArticle]


async def guests_read_nothing(services: Services) -> bool:
    """Whether guests are let in to a desk that has articles for members alone."""
    return services.desk.features.guests and await services.db.value(_ONLY_MEMBERS_READ, [services.today])


async def page(
    services: Services, words: str = "", *, category: str | None = None, limit: int = 50, offset: int = 0
) -> ArticlePage:
    """Articles that hold all the words or their beginnings, in scope or not, the last changed first."""
    sql = _LIST.format(holding=_HOLDING if search_words(words) else "true")
    parameters = {"words": words, "category": category, "limit": limit, "offset": offset}
    return ArticlePage.model_validate(await services.db.one(sql, parameters))
