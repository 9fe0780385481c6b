"""Wordings that an admin has approved, which are served as they stand until their article changes."""

import asyncio
from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import Field

from shared.core.database import Connection, Row
from shared.core.errors import Invalid, NotFound, Problem
from shared.core.models import FilledText, Language, Model
from shared.knowledge.article import MAX_PHRASING_CHARACTERS
from shared.services import Services
from shared.text.facts import Evidence
from shared.text.grammar import grammar
from shared.turn import digest

Phrasing = Annotated[FilledText, Field(max_length=MAX_PHRASING_CHARACTERS)]
Content = Annotated[FilledText, Field(max_length=4000)]

_SOURCE = """
select language, title, content, url, helpdesk.fingerprint(id), (
    select table_header || text from helpdesk.passages p
    where (p.article_id, p.language, p.kind) = (a.id, a.language, 'text')
    order by (select count(*) from unnest(terms) term where term = any (%(terms)s)) desc, position limit 1
) as passage
from helpdesk.articles a where id = %(id)s
order by cardinality(stale_figures) > 0, language <> %(language)s, array_position(%(languages)s, language),
    language
limit 1
"""

_ADD = """
with wording as (
    insert into helpdesk.wordings values (
        %(id)s, %(article_id)s, %(language)s, %(content)s, %(source_language)s, %(passage)s, %(fingerprint)s,
        %(approved_by)s, %(approved_at)s
    )
)
insert into helpdesk.wording_questions
select digest, %(language)s, %(id)s, text
from unnest(%(digests)s::text[], %(texts)s::text[]) as asked (digest, text)
on conflict (digest, language) do update set wording_id = excluded.wording_id, text = excluded.text
"""

_DROP_UNASKED = """
delete from helpdesk.wordings w
where not exists (select from helpdesk.wording_questions where wording_id = w.id)
"""

_LIST = """
select w.*, coalesce(s.name, s.email) as approver,
    w.fingerprint is distinct from (select helpdesk.fingerprint(%(id)s)) as suspended,
    array(select text from helpdesk.wording_questions where wording_id = w.id order by text) as questions
from helpdesk.wordings w left join helpdesk.staff s on s.member_id = w.approved_by
where article_id = %(id)s order by approved_at, language
"""

_UNASK = """
delete from helpdesk.wording_questions q using helpdesk.wordings w
where w.id = q.wording_id and w.article_id = %s and q.digest = %s
"""


class Approval(Model):
    language: Language
    content: Content = Field(description="Markdown.")
    questions: list[Phrasing] = Field(min_length=1, max_length=200, description="Those it is served for.")
    replaces: UUID | None = None
    fingerprint: str | None = Field(
        default=None, description="The article's, as it was read. If stale, a 409."
    )


class ApprovedWording(Model):
    id: UUID
    language: str
    content: str
    questions: list[str]
    suspended: bool = Field(description="The article's text has changed since it was approved.")
    approver: str | None
    approved_at: datetime


async def of_article(services: Services, article_id: str) -> list[ApprovedWording]:
    return [ApprovedWording.model_validate(row) for row in await services.db.all(_LIST, {"id": article_id})]


async def checked(services: Services, article_id: str, approval: Approval, admin: UUID) -> Row:
    """Check a wording's facts as a model's answer is checked, and return what `keep` stores."""
    desk = services.desk
    if approval.language not in desk.languages:
        raise Invalid(f"A wording must be in one of the desk's languages: {', '.join(desk.languages)}.")
    terms = grammar(desk, approval.language).terms(approval.content)
    source = await services.db.one(
        _SOURCE,
        {"id": article_id, "language": approval.language, "languages": desk.languages, "terms": terms},
    )
    if source is None:
        raise NotFound(f"No article has the id {article_id!r}.")
    if approval.fingerprint not in (None, source["fingerprint"]):
        raise Problem(409, "changed_meanwhile", "The article has changed since you opened it. Read it again.")
    evidence = Evidence(desk, [source["title"], source["content"], source["url"] or ""], services.today)
    if missing := await asyncio.to_thread(evidence.unsupported, approval.content):
        raise Invalid(
            f"The article does not say {', '.join(missing)}. Add that to it, or change the wording."
        )
    questions = {digest.of(text): " ".join(text.split()) for text in approval.questions}
    return vars(approval) | {
        "id": uuid4(),
        "article_id": article_id,
        "source_language": source["language"],
        "passage": (source["passage"] or source["title"]).strip(),
        "fingerprint": source["fingerprint"],
        "approved_by": admin,
        "approved_at": services.now(),
        "digests": list(questions),
        "texts": list(questions.values()),
    }


async def keep(connection: Connection, wording: Row) -> None:
    """A question has one wording in each language, so it is taken from any that had it before."""
    await connection.execute(
        "delete from helpdesk.wordings where id = %(replaces)s and article_id = %(article_id)s", wording
    )
    await connection.execute(_ADD, wording)
    await connection.execute(_DROP_UNASKED)


async def withdraw(services: Services, article_id: str, id: UUID) -> None:
    sql = "delete from helpdesk.wordings where id = %s and article_id = %s"
    if not await services.db.run(sql, [id, article_id]):
        raise NotFound("This article has no such wording.")


async def withdraw_question(services: Services, article_id: str, text: str) -> None:
    async with services.db.transaction() as connection:
        await connection.execute(_UNASK, [article_id, digest.of(text)])
        await connection.execute(_DROP_UNASKED)
