"""Choices that members took, put to an admin as phrasings. Until one is accepted, it changes nothing."""

from uuid import UUID

from pydantic import Field

from functions.admin.learning import gaps, quotes, teaching
from functions.admin.learning.wordings import Phrasing
from shared.core.errors import NotFound
from shared.core.models import Model
from shared.core.paging import Paging
from shared.features.learning import collector
from shared.services import Services

# Somebody who took several choices for one question was not content with the earlier ones. A passage's
# id changes with its text, so a choice lapses when what was chosen is rewritten. Of a choice that spans
# several passages, the one that holds its preview is proposed.
_WAITING = """
with taken as (
    select distinct on (question_id) * from helpdesk.helpful_choices() order by question_id, taken_at desc
), waiting as (
    select q.id, q.digest, c.member_id, taken.taken_at, p.id as passage_id
    -- Without the `offset`, the planner reads every message.
    from taken cross join lateral (
        select * from helpdesk.messages where id = taken.question_id and {only} offset 0
    ) q
    join helpdesk.conversations c on c.id = q.conversation_id
    join helpdesk.messages reply on reply.id = taken.reply_id
    join helpdesk.messages offer on offer.question_id = q.id
    join jsonb_to_recordset(offer.choices) as offered (id text, preview text) on offered.id = reply.choice,
    lateral (
        select id, count(*) over () as standing from helpdesk.passages where id = any (taken.passage_ids)
        order by (select count(*) from string_to_table(preview, ' ') word where strpos(text, word) > 0) desc,
            position
        limit 1
    ) p
    where p.standing = cardinality(taken.passage_ids) and q.classification is distinct from 'urgent'
        and q.id not in (select question_id from helpdesk.reviewed_choices where declined_for is null)
        and (q.digest, p.id) not in (
            select m.digest, r.declined_for from helpdesk.reviewed_choices r
            join helpdesk.messages m on m.id = r.question_id where r.declined_for is not null
        )
)
"""

_PAGE = f"""{_WAITING.format(only="true")}, grouped as (
    select (array_agg(id order by taken_at))[1] as id, passage_id, count(distinct member_id) as people,
        max(taken_at) as last_taken_at, count(*) over () as total
    from waiting group by digest, passage_id order by people desc, last_taken_at desc, id
    limit %(limit)s offset %(offset)s
)
select g.*, q.content as question, q.language, q.conversation_id, {gaps.BEFORE} as after,
    p.article_id, a.title, p.language as passage_language, p.heading, p.table_header, p.text
from grouped g join helpdesk.messages q using (id) join helpdesk.passages p on p.id = g.passage_id
join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
order by people desc, last_taken_at desc, g.id
"""

_REPEATS = "digest is not distinct from (select digest from helpdesk.messages where id = %(id)s)"

_ONE = f"""{_WAITING.format(only=_REPEATS)}
select p.*, array(select id from waiting same where same.digest = w.digest) as repeats,
    array(
        select question_id from helpdesk.gap_questions where digest = w.digest and state = 'open' limit 1
    ) as missed
from waiting w join helpdesk.passages p on p.id = w.passage_id where w.id = %(id)s
"""

_REVIEW = """
insert into helpdesk.reviewed_choices select id, %s from helpdesk.messages where id = any (%s) for key share
on conflict (question_id) do update set declined_for = excluded.declined_for
"""

_GONE = "This is no longer proposed. It has been decided, or its passage or conversation has changed."


class Proposal(gaps.Asked):
    article_id: str
    title: str
    passage: quotes.QuotablePassage
    passage_language: str


class Proposals(Model):
    total: int
    proposals: list[Proposal]
    next_offset: int | None


class Acceptance(Model):
    phrasing: Phrasing = Field(description="The question, without anything personal. Only this is kept.")


async def page(services: Services, wanted: Paging) -> Proposals:
    """A question's repeats that took the same passage are one proposal. Those of most people come first."""
    rows = await services.db.all(_PAGE, vars(wanted))
    total = rows[0]["total"] if rows else 0
    proposals = [
        Proposal(**gaps.as_asked(services, row | {"text": row["question"], "passage": quotes.shown(row)}))
        for row in rows
    ]
    return Proposals(
        total=total, proposals=proposals, next_offset=wanted.next_offset(range(wanted.offset, total))
    )


async def accept(services: Services, id: UUID, acceptance: Acceptance, admin: UUID) -> teaching.Taught:
    """This settles the question's repeats that took another passage, and answers those that took none."""
    async with services.db.transaction() as connection:
        await collector.enrol(connection)
    row = await services.db.one(_ONE, {"id": id})
    if row is None:
        raise NotFound(_GONE)
    lesson = teaching.Lesson(
        article_id=row["article_id"],
        questions=row["missed"],
        phrasings=[acceptance.phrasing],
        leads_to={row["language"]: quotes.shown(row).text},
        wordings={},
    )
    taught = await teaching.teach(services, lesson, admin)
    await services.db.run(_REVIEW, [None, row["repeats"]])
    return taught


async def decline(services: Services, id: UUID) -> None:
    """Its repeats, now and to come, are not proposed for this passage either."""
    row = await services.db.one(_ONE, {"id": id})
    if row is None:
        raise NotFound(_GONE)
    await services.db.run(_REVIEW, [row["id"], [id]])


async def undo_declining(services: Services, id: UUID) -> None:
    await services.db.run(
        "delete from helpdesk.reviewed_choices where question_id = %s and declined_for is not null", [id]
    )
