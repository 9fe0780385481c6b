"""Gaps as admins see them: what was asked, by how many, and what could answer it."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from shared.core.database import Connection, Row
from shared.core.errors import NotFound
from shared.core.models import Model
from shared.core.paging import Paging
from shared.features.learning import collector
from shared.services import Services
from shared.text.grammar import grammar
from shared.text.tokeniser import search_words

State = Literal["open", "answered", "ignored"]

MAX_PHRASINGS = 100
_CATCH_UP_SECONDS = 3

_PAGE = """
with by_member as (
    select gap_id, count(*) as times, count(*) filter (where reason = 'thumbs_down') as thumbs_down,
        bool_or(on_topic) as on_topic, max(asked_at) as last_asked_at, max(answered_at) as answered_at
    from helpdesk.gap_questions where state = %(state)s and gap_id is not null group by gap_id, member_id
), gaps as (
    select gap_id as id, count(*) as people, sum(times) as times, sum(thumbs_down) as thumbs_down,
        bool_or(on_topic) as on_topic, max(last_asked_at) as last_asked_at, max(answered_at) as answered_at
    from by_member group by gap_id
), page as (
    select * from gaps order by {order} limit %(limit)s offset %(offset)s
)
select (select count(*) from gaps) as total,
    (select count(*) from helpdesk.gap_questions where gap_id is null) as waiting,
    array(
        select to_jsonb(page) || jsonb_build_object('questions', array(
            select jsonb_build_object('text', left(q.content, 300), 'language', q.language) from (
                select (array_agg(question_id order by asked_at))[1] as id, count(*), min(asked_at)
                from helpdesk.gap_questions where gap_id = page.id and state = %(state)s
                group by digest order by 2 desc, 3 limit 3
            ) top join helpdesk.messages q using (id) order by count desc, min
        ), 'article_id', (
            select article_id from helpdesk.gap_questions where gap_id = page.id and state = %(state)s
            order by answered_at desc nulls last limit 1
        )) from page order by {order}
    ) as gaps
""".format(order="answered_at desc, people desc, on_topic desc, last_asked_at desc, id")

BEFORE = """(
    select content from helpdesk.messages
    where conversation_id = q.conversation_id and position < q.position and kind = 'question'
    order by position desc limit 1
)"""

_ASKED = f"""
select q.id, q.content as text, q.language, q.conversation_id, people, guests, {BEFORE} as after from (
    select (array_agg(question_id order by asked_at))[1] as id, count(distinct member_id) as people,
        count(distinct member_id) filter (where guest) as guests, min(asked_at)
    from helpdesk.gap_questions join helpdesk.members on id = member_id where gap_id = %s and state = 'open'
    group by digest order by people desc, min limit {MAX_PHRASINGS}
) phrasings join helpdesk.messages q using (id) order by people desc, min
"""

_HINTS = """
with asked as (
    select r.* from helpdesk.gap_questions g, lateral (
        select * from helpdesk.messages where question_id = g.question_id
        union all
        select given.* from helpdesk.taken_choices taken join helpdesk.messages given on given.id = reply_id
        where taken.question_id = g.question_id
    ) r
    where gap_id = %s and state = 'open' order by asked_at desc limit 200
), hints as (
    select 'staff' as kind, reply.* from asked, lateral (
        select content, language, conversation_id, created_at from helpdesk.messages
        where conversation_id = asked.conversation_id and position > asked.position and role = 'staff'
        order by position limit 1
    ) reply
    union
    select 'correction', f.correction, language, asked.conversation_id, f.created_at
    from asked join helpdesk.feedback f on f.message_id = asked.id where f.correction is not null
    union
    (select distinct on (content) 'disliked', content, language, conversation_id, created_at
     from asked where answered)
)
select * from (select *, row_number() over (partition by kind order by created_at desc) from hints) numbered
where row_number <= 3 order by kind desc, row_number
"""

_BEFORE_REPLY = f"""
select * from (
    select distinct on (lower(q.content)) q.id, q.content as text, q.language, q.conversation_id, q.position,
        1 as people, m.guest::int as guests, {BEFORE} as after
    from helpdesk.messages q join helpdesk.conversations c on c.id = q.conversation_id
    join helpdesk.members m on m.id = c.member_id
    where conversation_id = %(conversation_id)s and position < %(position)s
        and kind in ('question', 'to_staff') and classification is distinct from 'urgent'
    order by lower(q.content), position desc
) asked order by position desc limit 5
"""

_CLOSE = """
with closed as (
    update helpdesk.gap_questions g set state = 'answered'
    from helpdesk.members m
    where g.state = 'open' and g.article_id is not null and m.id = g.member_id and exists (
        select from helpdesk.articles a where a.id = g.article_id
            and helpdesk.in_scope(a, helpdesk.audience(m.guest), %s)
    )
    returning question_id
)
delete from helpdesk.gap_vectors where question_id in (select question_id from closed)
"""

_MOVE = """
update helpdesk.gap_questions set state = %(to)s, article_id = null, answered_at = null, seen = false
where gap_id = %(id)s and state = %(state)s
"""


class GapFilter(Paging):
    state: State = "open"


class GapQuestion(Model):
    text: str
    language: str


class Gap(Model):
    id: UUID
    questions: list[GapQuestion] = Field(description="The three commonest ways of asking.")
    people: int
    times: int
    thumbs_down: int
    on_topic: bool
    last_asked_at: datetime
    article_id: str | None = Field(description="On an open gap: an answer that some askers may not read.")


class GapPage(Model):
    total: int
    waiting: int = Field(description="Questions that have yet to be grouped.")
    gaps: list[Gap]
    next_offset: int | None


class Asked(GapQuestion):
    id: UUID = Field(description="The first message that asked it this way.")
    conversation_id: UUID
    people: int
    guests: int = Field(default=0, description="How many of those people are guests.")
    after: str | None = Field(description="The question before it, if it seems to lean on that one.")


class Hint(Model):
    kind: Literal["staff", "correction", "disliked"]
    content: str
    language: str
    conversation_id: UUID


class Unanswered(Model):
    """What an admin needs in order to answer."""

    asked: list[Asked]
    hints: list[Hint]


async def page(services: Services, wanted: GapFilter) -> GapPage:
    if wanted.offset == 0:
        await collector.catch_up(services, _CATCH_UP_SECONDS)
        async with services.db.transaction() as connection:
            await connection.execute(collector.LOCK)
            await close_answered(connection, services.today)
    [found] = await services.db.all(_PAGE, vars(wanted))
    return GapPage(**found, next_offset=wanted.next_offset(range(wanted.offset, found["total"])))


async def read(services: Services, id: UUID) -> Unanswered:
    asked = await services.db.all(_ASKED, [id])
    if not asked:
        raise NotFound("This gap is no longer open.")
    return _unanswered(services, asked, await services.db.all(_HINTS, [id]))


async def around_reply(services: Services, message_id: UUID) -> Unanswered:
    """A staff reply, with what the member had asked before it, the latest first."""
    sql = "select * from helpdesk.messages where id = %s and role = 'staff'"
    reply = await services.db.one(sql, [message_id])
    if reply is None:
        raise NotFound("There is no such staff reply. Its conversation may have been deleted.")
    return _unanswered(services, await services.db.all(_BEFORE_REPLY, reply), [reply | {"kind": "staff"}])


async def move(services: Services, id: UUID, state: State, to: Literal["open", "ignored"]) -> None:
    async with services.db.transaction() as connection:
        await connection.execute(collector.LOCK)
        if not (await connection.execute(_MOVE, {"id": id, "state": state, "to": to})).rowcount:
            raise NotFound(f"This gap is no longer {state}.")


async def close_answered(connection: Connection, today: date) -> None:
    """Close each question whose asker may by now read the article that answers it."""
    await connection.execute(_CLOSE, [today])


def as_asked(services: Services, row: Row) -> Row:
    """Keeps the previous question only if this one seems to be a follow-up to it."""
    rules, words = grammar(services.desk, row["language"]), set(search_words(row["text"]))
    stands_alone = len(words - rules.stop_words) > (2 if words & rules.referring_words else 0)
    return row | {"after": None} if stands_alone else row


def _unanswered(services: Services, asked: list[Row], hints: list[Row]) -> Unanswered:
    return Unanswered.model_validate({"asked": [as_asked(services, row) for row in asked], "hints": hints})
