"""Counts each day's questions once, so that a year's figures need not read a year's messages."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from shared.core.database import Row
from shared.core.desk import Desk
from shared.services import Services

Counts = dict[str, Counter[str]]
"""By measure, then by key: `counts["language"]["lus"]`."""

_STEPS = 50  # Waits are kept in steps of 2%, since percentiles of days cannot be added up.
_SETTLING = timedelta(minutes=15)  # A turn that began before midnight has ended by then.

_COUNT = f"""
select day, (
    with replies as materialized (
        -- A question and the choice that answered it count as one.
        select language, tier, answered or chosen is not null as answered,
            choices <> '[]' as offered, chosen is not null as chosen,
            case when answered then sources || '[]' else chosen end as sources
        from helpdesk.messages m, lateral (select case when choices <> '[]' then (
            select given.sources from helpdesk.helpful_choices() taken
            join helpdesk.messages given on given.id = taken.reply_id
            where taken.question_id = m.question_id order by given.position desc limit 1
        ) end as chosen offset 0) latest
        where created_at >= opens and created_at < closes and answered is not null and choice is null
    ), turns as materialized (
        select allowance, milliseconds, tokens from helpdesk.turns t where t.day = days.day
    ), used as (
        select key, sum((value ->> 0)::bigint) as tokens_in, sum((value ->> 1)::bigint) as tokens_out
        from turns, jsonb_each(tokens) group by key
    ), counts (measure, key, value) as (
        select 'language', language, count(*) from replies group by 2
        union all select 'tier', tier::text, count(*) from replies where tier is not null group by 2
        union all select 'choices', case when chosen then 'chosen' else 'left' end, count(*)
            from replies where offered group by 2
        union all select 'category', coalesce(sources -> 0 ->> 'category', ''), count(*)
            from replies where answered group by 2
        union all select 'cited', id, count(*) from replies, lateral (
            select distinct source ->> 'id' as id from jsonb_array_elements(sources) source
        ) cited group by 2
        union all select 'wait', round(ln(greatest(milliseconds, 1)::float8) * {_STEPS})::text, count(*)
            from turns where allowance is not null and milliseconds is not null group by 2
        union all select 'tokens_in', key, tokens_in from used
        union all select 'tokens_out', key, tokens_out from used
    )
    select json_object_agg(measure, keys) from (
        select measure, json_object_agg(key, value) as keys from counts group by measure
    ) measures
) as counts
from unnest(%(days)s::date[], %(opens)s::timestamptz[], %(closes)s::timestamptz[])
    as days (day, opens, closes)
"""

_KEEP = """
insert into helpdesk.day_counts select * from json_populate_recordset(null::helpdesk.day_counts, %s)
on conflict do nothing
"""


def bounds(desk: Desk, days: list[date]) -> Row:
    """When each day opens and closes, in the desk's time zone."""
    opens = [datetime.combine(day, time(), desk.time_zone) for day in days]
    return {"days": days, "opens": opens, "closes": [desk.next_midnight(moment) for moment in opens]}


async def by_day(services: Services, days: list[date]) -> dict[date, Counts]:
    rows = await services.db.all("select * from helpdesk.day_counts where day = any (%s)", [days])
    rows += await _count(services, sorted(set(days) - {row["day"] for row in rows}))
    found = {row["day"]: row["counts"] or {} for row in rows}
    return {
        day: defaultdict(Counter, {measure: Counter(keys) for measure, keys in found[day].items()})
        for day in days
    }


async def keep_recent(services: Services) -> int:
    """Count the last month's finished days, before any more of their conversations are deleted."""
    last = _last_finished(services)
    days = {last - timedelta(days=back) for back in range(31)}
    kept = await services.db.all("select day from helpdesk.day_counts where day >= %s", [min(days)])
    rows = await _count(services, sorted(days - {row["day"] for row in kept}))
    return sum(bool(row["counts"]) for row in rows)


def next_finished_at(desk: Desk, after: datetime) -> datetime:
    """When there is next a day to count."""
    return desk.next_midnight(after - _SETTLING) + _SETTLING


def added(many: Iterable[Counts]) -> Counts:
    total: Counts = defaultdict(Counter)
    for counts in many:
        for measure, keys in counts.items():
            total[measure].update(keys)
    return total


def wait(counts: Counts, share: float) -> int | None:
    """The milliseconds within which this share of the questions got their reply."""
    left = counts["wait"].total() * share
    for step in sorted(counts["wait"], key=int):
        left -= counts["wait"][step]
        if left <= 0:
            return round(math.exp(int(step) / _STEPS))
    return None


async def _count(services: Services, days: list[date]) -> list[Row]:
    if not days:
        return []
    async with services.db.transaction() as connection:
        # The planner expects far more rows than a day has, and would spend seconds compiling.
        await connection.execute("set local jit = off")
        rows = await (await connection.execute(_COUNT, bounds(services.desk, days))).fetchall()
        if finished := [row for row in rows if row["counts"] and row["day"] <= _last_finished(services)]:
            await connection.execute(_KEEP, [json.dumps(finished, default=str)])
    return rows


def _last_finished(services: Services) -> date:
    return services.desk.day(services.now() - _SETTLING) - timedelta(days=1)
