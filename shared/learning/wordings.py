"""Wordings that an admin has approved, which are served as they stand until their article changes."""

from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import Field

from shared.chat import digest
from shared.database import Connection, Row
from shared.errors import Invalid, NotFound, Problem
from shared.knowledge.store import MAX_PHRASING_CHARACTERS
from shared.knowledge.words import grammar
from shared.language.facts import Evidence
from shared.models import FilledText, Language, Model
from shared.services import Services

Phrasing = Annotated[FilledText, Field(max_length=MAX_PHRASING_CHARACTERS)]
Content = Annotated[FilledText, Field(max_length=4000)]

_SOURCE = """
SELECT language, title, content, url, helpdesk.fingerprint(id), (
    SELECT table_header || text FROM helpdesk.passages p
    WHERE (p.article_id, p.language, p.kind) = (a.id, a.language, 'text')
    ORDER BY (SELECT count(*) FROM unnest(terms) term WHERE term = ANY (%(terms)s)) DESC, position LIMIT 1
) AS passage
FROM helpdesk.articles a WHERE id = %(id)s
ORDER BY language <> %(language)s, array_position(%(languages)s, language), language LIMIT 1
"""

_ADD = """
WITH wording AS (
    INSERT INTO helpdesk.wordings VALUES (
        %(id)s, %(article_id)s, %(language)s, %(content)s, %(source_language)s, %(passage)s, %(fingerprint)s,
        %(approved_by)s, %(approved_at)s
    )
)
INSERT INTO helpdesk.wording_questions
SELECT digest, %(language)s, %(id)s, text
FROM unnest(%(digests)s::text[], %(texts)s::text[]) AS asked (digest, text)
ON CONFLICT (digest, language) DO UPDATE SET wording_id = excluded.wording_id, text = excluded.text
"""

_DROP_UNASKED = """
DELETE FROM helpdesk.wordings w
WHERE NOT EXISTS (SELECT FROM helpdesk.wording_questions WHERE wording_id = w.id)
"""

_LIST = """
SELECT w.*, coalesce(s.name, s.email) AS approver,
    w.fingerprint IS DISTINCT FROM (SELECT helpdesk.fingerprint(%(id)s)) AS suspended,
    ARRAY(SELECT text FROM helpdesk.wording_questions WHERE wording_id = w.id ORDER BY text) AS questions
FROM helpdesk.wordings w LEFT JOIN helpdesk.staff s ON s.member_id = w.approved_by
WHERE article_id = %(id)s ORDER BY approved_at, language
"""

_UNASK = """
DELETE FROM helpdesk.wording_questions q USING helpdesk.wordings w
WHERE w.id = q.wording_id AND w.article_id = %s AND q.digest = %s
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
    """What `keep` stores. A wording is held to the same check as a model's answer."""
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
    if missing := evidence.unsupported(approval.content):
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
        "DELETE FROM helpdesk.wordings WHERE id = %(replaces)s AND article_id = %(article_id)s", wording
    )
    await connection.execute(_ADD, wording)
    await connection.execute(_DROP_UNASKED)


async def withdraw(services: Services, article_id: str, id: UUID) -> None:
    sql = "DELETE FROM helpdesk.wordings WHERE id = %s AND article_id = %s"
    if not await services.db.run(sql, [id, article_id]):
        raise NotFound("This article has no such wording.")


async def withdraw_question(services: Services, article_id: str, text: str) -> None:
    async with services.db.transaction() as connection:
        await connection.execute(_UNASK, [article_id, digest.of(text)])
        await connection.execute(_DROP_UNASKED)
