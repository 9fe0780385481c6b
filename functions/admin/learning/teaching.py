"""What an admin does about a gap: lead its phrasings to an article, and tell those who asked."""

from uuid import UUID, uuid4

from pydantic import Field

from functions.admin.learning import gaps, wordings
from functions.admin.learning.wordings import Approval, Content, Phrasing
from shared.core.errors import Invalid
from shared.core.models import Language, Model
from shared.features.learning import collector
from shared.knowledge import phrasings, store
from shared.knowledge.article import ArticleId, PassageText
from shared.services import Services

# A question that only staff answered was never a gap.
_ENROL = """
insert into helpdesk.gap_questions (question_id, member_id, asked_at, reason, digest)
select q.id, c.member_id, q.created_at, 'staff', coalesce(q.digest, q.id::text)
from helpdesk.messages q join helpdesk.conversations c on c.id = q.conversation_id
where q.id = any (%(questions)s) and q.kind in ('question', 'to_staff')
    and q.classification is distinct from 'urgent'
for key share of q on conflict do nothing
"""

_ANSWER = """
update helpdesk.gap_questions
set state = 'open', article_id = %(article_id)s, answered_at = %(now)s, seen = false,
    gap_id = coalesce(gap_id, %(gap_id)s)
where state <> 'answered'
    and digest in (select digest from helpdesk.gap_questions where question_id = any (%(questions)s))
returning question_id
"""

_COUNT = """
select count(distinct member_id) filter (where state = 'answered') as people,
    count(distinct member_id) filter (where state = 'open') as left_out
from helpdesk.gap_questions where question_id = any (%s)
"""

# Articles for other readers, regions or dates may rightly share a phrasing.
_RIVALS = """
select distinct p.article_id, p.text
from helpdesk.passages p join helpdesk.articles old on (old.id, old.language) = (p.article_id, p.language)
join helpdesk.articles new on new.id = %s and new.id <> old.id and new.active and new.public >= old.public
    and (new.region, new.valid_from, new.valid_until)
        is not distinct from (old.region, old.valid_from, old.valid_until)
where p.kind = 'phrasing' and lower(p.text) in (select lower(unnest(%s::text[])))
"""


class Lesson(Model):
    article_id: ArticleId
    questions: list[UUID] = Field(
        [],
        max_length=gaps.MAX_PHRASINGS,
        description="Messages that it answers. Their repeats are answered too.",
    )
    phrasings: list[Phrasing] = Field(
        [],
        max_length=2 * gaps.MAX_PHRASINGS,
        description="Only these are kept, and they then lead to the article.",
    )
    leads_to: dict[Language, PassageText] = Field(
        {}, description="The passage to quote for them, by language. Without one, search picks a passage."
    )
    wordings: dict[Language, Content] = Field({}, description="Served as they stand for the phrasings.")


class Taught(Model):
    people: int = Field(description="How many will see that there is now an answer.")
    left_out: int = Field(description="How many asked but may not read the article. Theirs stay open.")


async def teach(services: Services, lesson: Lesson, admin: UUID) -> Taught:
    """Each step can be repeated, and nobody is told of an answer before search can find it."""
    if lesson.wordings and not lesson.phrasings:
        raise Invalid("A wording needs at least one question to be served for.")
    approved = [
        await wordings.checked(
            services,
            lesson.article_id,
            Approval(language=language, content=content, questions=lesson.phrasings),
            admin,
        )
        for language, content in lesson.wordings.items()
    ]
    await store.link(services, lesson.article_id, lesson.phrasings, lesson.leads_to)
    for rival in await services.db.all(_RIVALS, [lesson.article_id, phrasings.tidy(lesson.phrasings)]):
        await unlink(services, rival["article_id"], rival["text"])
    parameters = vars(lesson) | {"now": services.now(), "gap_id": uuid4()}
    async with services.db.transaction() as connection:
        await collector.enrol(connection)
        for wording in approved:
            await wordings.keep(connection, wording)
        await connection.execute(_ENROL, parameters)
        answered = [row["question_id"] async for row in await connection.execute(_ANSWER, parameters)]
        await gaps.close_answered(connection, services.today)
        [counts] = await (await connection.execute(_COUNT, [answered])).fetchall()
    return Taught(**counts)


async def approve(services: Services, article_id: str, approval: Approval, admin: UUID) -> None:
    """The questions are linked as well, so that they still find the article if the wording is suspended."""
    wording = await wordings.checked(services, article_id, approval, admin)
    await store.link(services, article_id, approval.questions)
    async with services.db.transaction() as connection:
        await wordings.keep(connection, wording)


async def unlink(services: Services, article_id: str, phrasing: str) -> None:
    await wordings.withdraw_question(services, article_id, phrasing)
    await phrasings.unlink(services, article_id, [phrasing])
