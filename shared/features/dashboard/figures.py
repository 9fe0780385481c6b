"""Turns the days' counts into what the dashboard shows."""

import asyncio
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from shared.ai import prices
from shared.core.database import Row
from shared.core.desk import translate
from shared.core.errors import Invalid
from shared.core.models import Model
from shared.core.settings import Settings
from shared.features.dashboard import counts as counting
from shared.features.dashboard.counts import Counts
from shared.services import Services

MAX_DAYS = 1100
_USUAL_DAYS = 30

# These are few, and go on changing after their day, so they are counted afresh. Day 0 is the total.
_PEOPLE = """
with events as (
    select created_at, true as escalation, null::boolean as helpful,
        case when not by_staff then extract(epoch from first_reply_at - created_at)::float8 end as waited
    from helpdesk.escalations where created_at >= %(from)s and created_at < %(until)s
    union all
    select created_at, false, helpful, null from helpdesk.feedback
    where created_at >= %(from)s and created_at < %(until)s
)
select coalesce(day, 0) as day, count(*) filter (where escalation) as escalations,
    round(percentile_cont(0.5) within group (order by waited)) as first_reply_seconds,
    count(*) filter (where helpful) as thumbs_up, count(*) filter (where not helpful) as thumbs_down
from (select *, width_bucket(created_at, %(opens)s::timestamptz[]) as day from events) dated
group by rollup (day)
"""

_TITLES = """
select distinct on (id) id, title from helpdesk.articles where id = any (%s)
order by id, array_position(%s, language)
"""

Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2999, 12, 31))]


class Period(Model):
    first: Day | None = Field(None, description="By default, 30 days are shown.")
    last: Day | None = Field(None, description="By default, today in the desk's time zone.")


class Figures(Model):
    questions: int
    answered: int
    escalations: int = 0
    first_reply_seconds: int | None = Field(None, description="The median, of those that got a reply.")
    thumbs_up: int = 0
    thumbs_down: int = 0
    median_ms: int | None
    p95_ms: int | None
    tokens_in: int
    tokens_out: int
    cost_usd: float | None = Field(description="Null if a model with no known price was used.")
    offered: int = Field(description="Questions that got choices.")
    chosen: int = Field(description="Those of them that a choice answered. They count as `answered`.")


class DayFigures(Figures):
    day: date
    languages: dict[str, int]
    tiers: dict[str, int]


class Portion(Model):
    id: str
    name: str | None = Field(description="Null for a deleted article, or for no category.")
    answers: int


class ModelUse(Model):
    model: str
    tokens_in: int
    tokens_out: int
    cost_usd: float | None


class Dashboard(Model):
    first: date
    last: date
    time_zone: str
    total: Figures
    languages: dict[str, int]
    tiers: dict[str, int]
    categories: list[Portion] = Field(description="Answers, by the category of their first source.")
    articles: list[Portion] = Field(description="The most cited first.")
    models: list[ModelUse]
    days: list[DayFigures]


async def read(services: Services, period: Period, articles: int | None = 10) -> Dashboard:
    desk, days = services.desk, _days(period, services.today)
    bounds = counting.bounds(desk, days)
    by_day, rows = await asyncio.gather(
        counting.by_day(services, days),
        services.db.all(_PEOPLE, bounds | {"from": bounds["opens"][0], "until": bounds["closes"][-1]}),
    )
    people = {row.pop("day"): row for row in rows}
    total = counting.added(by_day.values())
    cited = total["cited"].most_common(articles)
    found = await services.db.all(_TITLES, [[id for id, _ in cited], desk.languages])
    titles = {row["id"]: row["title"] for row in found}
    return Dashboard(
        first=days[0],
        last=days[-1],
        time_zone=desk.time_zone.key,
        total=Figures(**_figures(services.settings, total), **people[0]),
        languages=total["language"],
        tiers=total["tier"],
        categories=[
            Portion(id=id, name=translate(desk.categories.get(id, {}), "en") or id or None, answers=answers)
            for id, answers in total["category"].most_common()
        ],
        articles=[Portion(id=id, name=titles.get(id), answers=answers) for id, answers in cited],
        models=_models(services.settings, total),
        days=[
            DayFigures(
                day=day,
                languages=counts["language"],
                tiers=counts["tier"],
                **_figures(services.settings, counts),
                **people.get(number, {}),
            )
            for number, (day, counts) in enumerate(by_day.items(), 1)
        ],
    )


def _days(period: Period, today: date) -> list[date]:
    last = period.last or today
    count = (last - period.first).days + 1 if period.first else _USUAL_DAYS
    if count < 1:
        raise Invalid("The period ends before it begins.")
    if count > MAX_DAYS:
        raise Invalid(f"A period may be at most {MAX_DAYS:,} days long.")
    return [last - timedelta(days=back) for back in reversed(range(count))]


def _figures(settings: Settings, counts: Counts) -> Row:
    costs = [use.cost_usd for use in _models(settings, counts)]
    return {
        "questions": counts["language"].total(),
        "answered": counts["category"].total(),
        "offered": counts["choices"].total(),
        "chosen": counts["choices"]["chosen"],
        "median_ms": counting.wait(counts, 0.5),
        "p95_ms": counting.wait(counts, 0.95),
        "tokens_in": counts["tokens_in"].total(),
        "tokens_out": counts["tokens_out"].total(),
        "cost_usd": None if None in costs else round(sum(filter(None, costs)), 8),
    }


def _models(settings: Settings, counts: Counts) -> list[ModelUse]:
    used = [(model, sent, counts["tokens_out"][model]) for model, sent in counts["tokens_in"].most_common()]
    return [
        ModelUse(
            model=model,
            tokens_in=sent,
            tokens_out=written,
            cost_usd=prices.cost(settings, model, sent, written),
        )
        for model, sent, written in used
        if sent or written
    ]
