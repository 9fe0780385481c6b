"""An article, as the member who was shown it as a source may read it."""

import asyncio
from datetime import date

from pydantic import Field

from shared.core.errors import NotFound
from shared.core.models import Model, Text
from shared.http import Call
from shared.knowledge.article import Article
from shared.members.members import scope_of
from shared.members.scope import Scope
from shared.services import Services
from shared.text import markdown

_LONGEST_WHOLE = 60_000  # Characters. More would take a phone seconds to fetch and show.
_AROUND = 15  # Passages on each side of the cited one.

_SURROUNDINGS = f"""
with own as (
    select position, table_header, text from helpdesk.passages
    where article_id = %(id)s and language = %(language)s and kind = 'text'
), cited as (
    select position from own
    order by (select count(*) from unnest(%(lines)s::text[]) line where strpos(text, line) > 0) desc, position
    limit 1
)
select table_header, text from own, cited
where abs(own.position - cited.position) <= {_AROUND} order by own.position
"""


class CitedPart(Model):
    near: Text = Field("", max_length=1000, description="Lines of the cited passage, for a long article.")


class Readable(Model):
    id: str
    title: str
    language: str
    html: str
    partial: bool = Field(description="The article is long, so `html` is only the part around `near`.")
    url: str | None
    sample: bool
    valid_until: date | None


async def read_article(call: Call, id: str, query: CitedPart) -> Readable:
    """Read an article, in the language of `?language=` if it has one."""
    article = await text_in_scope(call.services, id, call.language, scope_of(call.services, call.member))
    partial = len(article.content) > _LONGEST_WHOLE
    text = await _surroundings(call.services, article, query.near) if partial else article.content
    return Readable(
        **article.model_dump(), html=await asyncio.to_thread(markdown.to_html, text), partial=partial
    )


async def _surroundings(services: Services, article: Article, near: str) -> str:
    # A table's column names and rule are in every quote from it, so they do not say where this one is.
    lines = [line.strip() for line in near.splitlines() if line.strip()]
    if rule := next((n for n, line in enumerate(lines) if "-" in line and not line.strip("|-: ")), 0):
        del lines[: rule + 1]
    rows = await services.db.all(
        _SURROUNDINGS, {"id": article.id, "language": article.language, "lines": lines[:8]}
    )
    return "".join([*(row["table_header"] for row in rows[:1]), *(row["text"] for row in rows)])[
        :_LONGEST_WHOLE
    ]


async def text_in_scope(services: Services, id: str, language: str, scope: Scope) -> Article:
    """The text that a member may read: in their language, or else in another."""
    row = await services.db.one(
        """select * from helpdesk.articles a where id = %s and helpdesk.in_scope(a, %s, %s)
        order by language <> %s, array_position(%s, language), language limit 1""",
        [id, scope.audience, scope.today, language, services.desk.languages],
    )
    if row is None:
        raise NotFound
    return Article.model_validate(row)
