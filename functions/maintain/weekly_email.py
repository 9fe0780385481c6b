"""Tells admins each Monday what was asked in the week before, what was missed and what is waiting."""

from datetime import datetime, time, timedelta

from shared.alerts import email, sending, texts
from shared.core.database import Row
from shared.core.desk import Desk
from shared.features.dashboard import figures
from shared.http.runs import Counts
from shared.services import Services

_FROM_HOUR = 8
_LISTED = 5
_SEND_SECONDS = 6

_WAITING = """
select count(*) as people, count(*) filter (where urgent) as urgent, min(since) as since from (
    select min(since) as since, bool_or(urgent) as urgent from (
        select conversation_id, waiting_since, false from helpdesk.escalations
        where closed_at is null and waiting_since is not null
        union all select id, urgent_at, true from helpdesk.conversations where urgent_at is not null
        union all select id, deleted_at, urgent_at is not null from helpdesk.deleted_conversations
        where handled_at is null
    ) waits (id, since, urgent) group by id
) conversations
"""

# Moving `reported_through` and queueing the e-mail are one statement, so of two runs only one does either.
_QUEUE = """
with claimed as (
    update helpdesk.desk set reported_through = %(last)s
    where reported_through is null or reported_through < %(last)s returning true
), admins as (
    select member_id, coalesce(s.email, m.email) as address
    from helpdesk.staff s join helpdesk.members m on m.id = s.member_id
    where role = 'admin' and weekly_email and coalesce(s.email, m.email) is not null
), alert as (
    insert into helpdesk.alerts (kind, subject, body, due_at)
    select 'operator', %(subject)s, %(body)s, %(now)s from claimed
    where %(has_news)s and exists (select from admins) returning id
), deliveries as (
    insert into helpdesk.deliveries (alert_id, staff_id, channel, address, status, next_try_at)
    select id, member_id, 'email', address, 'queued', %(now)s from alert, admins
), questions as (
    insert into helpdesk.alert_questions
    select alert.id, question_id, people from alert, (
        select (array_agg(g.question_id order by asked_at))[1] as question_id,
               count(distinct member_id) as people
        from helpdesk.gap_questions g join helpdesk.messages q on q.id = g.question_id
        where state = 'open' and asked_at >= %(opens)s and asked_at < %(closes)s
          and q.classification is distinct from 'urgent'
        group by coalesce(gap_id::text, g.digest)
        order by people desc, bool_or(g.on_topic) desc, max(asked_at) desc limit %(listed)s
    ) missed
)
select id from alert
"""


def next_at(desk: Desk, after: datetime) -> datetime:
    return _week_closed(desk, after) + timedelta(days=7, hours=_FROM_HOUR)


def _week_closed(desk: Desk, now: datetime) -> datetime:
    day = (now.astimezone(desk.time_zone) - timedelta(hours=_FROM_HOUR)).date()
    return datetime.combine(day - timedelta(days=day.weekday()), time(), desk.time_zone)


async def run(services: Services, seconds: float) -> Counts:
    closes = _week_closed(services.desk, services.now())
    opens, last = closes - timedelta(days=7), closes.date() - timedelta(days=1)
    done = "select reported_through >= %s from helpdesk.desk"
    if not email.is_set_up(services.settings) or await services.db.value(done, [last]):
        return {}
    week = await figures.read(services, figures.Period(first=opens.date(), last=last), _LISTED)
    [waiting] = await services.db.all(_WAITING)
    alert = await services.db.value(
        _QUEUE,
        {
            "subject": f"the week of {opens.day} {opens:%B}",
            "body": _body(services, week, waiting),
            "has_news": bool(week.total.questions or (waiting["since"] and waiting["since"] < closes)),
            "opens": opens,
            "closes": closes,
            "last": last,
            "listed": _LISTED,
            "now": services.now(),
        },
    )
    return (
        {"weekly_emails": await sending.send(services, alert, min(seconds, _SEND_SECONDS))} if alert else {}
    )


def _body(services: Services, week: figures.Dashboard, waiting: Row) -> str:
    console, total = f"{services.settings.helpdesk_url.rstrip('/')}/admin", week.total
    cited = [f"- {texts.line(each.name, 100)} ({each.answers:,})" for each in week.articles if each.name]
    waits = ["Nobody is waiting for staff."]
    if waiting["people"]:
        since = waiting["since"].astimezone(services.desk.time_zone)
        waits = [
            f"Conversations waiting for staff: {waiting['people']:,} ({waiting['urgent']:,} urgent)",
            f"The longest wait began on {since.day} {since:%B}.",
            f"Reply: {console}#/inbox",
        ]
    return "\n".join(
        [
            f"{week.first.day} {week.first:%B} to {week.last.day} {week.last:%B %Y}",
            "\nWHAT WAS ASKED",
            f"Questions: {total.questions:,}",
            f"Answered: {total.answered:,}",
            f"Handed to a person: {total.escalations:,}",
            *(["The articles that answered most:", *cited] if cited else []),
            "\nWHAT WAS MISSED",
            f"Not answered: {total.questions - total.answered:,}",
            f"Marked as not helpful: {total.thumbs_down:,}",
            f"{texts.QUESTIONS}Teach the desk: {console}#/gaps",
            "\nWHAT IS WAITING",
            *waits,
            f"\nYou get this as an admin. Switch it off on the Staff screen: {console}#/staff",
        ]
    )
