"""Counts each day's questions once, so that a year's figures need not read a year's messages."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from shared.database import Row
from shared.desk import Desk
from shared.services import Services

Counts = dict[str, Counter[str]]
"""By measure, then by key: `counts["language"]["lus"]`."""

_STEPS = 50  # Waits are kept in steps of 2%, since percentiles of days cannot be added up.
_SETTLING = timedelta(minutes=15)  # A turn that began before midnight has ended by then.

_COUNT = f"""
SELECT day, (
    WITH replies AS MATERIALIZED (
        SELECT language, tier, answered, CASE WHEN answered THEN sources || '[]' END AS sources
        FROM helpdesk.messages WHERE created_at >= opens AND created_at < closes AND answered IS NOT NULL
    ), turns AS MATERIALIZED (
        SELECT allowance, milliseconds, tokens FROM helpdesk.turns t WHERE t.day = days.day
    ), used AS (
        SELECT key, sum((value ->> 0)::bigint) AS tokens_in, sum((value ->> 1)::bigint) AS tokens_out
        FROM turns, jsonb_each(tokens) GROUP BY key
    ), counts (measure, key, value) AS (
        SELECT 'language', language, count(*) FROM replies GROUP BY 2
        UNION ALL SELECT 'tier', tier::text, count(*) FROM replies WHERE tier IS NOT NULL GROUP BY 2
        UNION ALL SELECT 'category', coalesce(sources -> 0 ->> 'category', ''), count(*)
            FROM replies WHERE answered GROUP BY 2
        UNION ALL SELECT 'cited', id, count(*) FROM replies, LATERAL (
            SELECT DISTINCT source ->> 'id' AS id FROM jsonb_array_elements(sources) source
        ) cited GROUP BY 2
        UNION ALL SELECT 'wait', round(ln(greatest(milliseconds, 1)::float8) * {_STEPS})::text, count(*)
            FROM turns WHERE allowance IS NOT NULL AND milliseconds IS NOT NULL GROUP BY 2
        UNION ALL SELECT 'tokens_in', key, tokens_in FROM used
        UNION ALL SELECT 'tokens_out', key, tokens_out FROM used
    )
    SELECT json_object_agg(measure, keys) FROM (
        SELECT measure, json_object_agg(key, value) AS keys FROM counts GROUP BY measure
    ) measures
) AS counts
FROM unnest(%(days)s::date[], %(opens)s::timestamptz[], %(closes)s::timestamptz[])
    AS days (day, opens, closes)
"""

_KEEP = """
INSERT INTO helpdesk.day_counts SELECT * FROM json_populate_recordset(NULL::helpdesk.day_counts, %s)
ON CONFLICT DO NOTHING
"""


def bounds(desk: Desk, days: list[date]) -> Row:
    """When each day opens and closes, in the desk's time zone."""
    opens = [datetime.combine(day, time(), desk.time_zone) for day in days]
    return {"days": days, "opens": opens, "closes": [desk.next_midnight(moment) for moment in opens]}


async def by_day(services: Services, days: list[date]) -> dict[date, Counts]:
    rows = await services.db.all("SELECT * FROM helpdesk.day_counts WHERE day = ANY (%s)", [days])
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
    kept = await services.db.all("SELECT day FROM helpdesk.day_counts WHERE day >= %s", [min(days)])
    rows = await _count(services, sorted(days - {row["day"] for row in kept}))
    return sum(bool(row["counts"]) for row in rows)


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
        await connection.execute("SET LOCAL jit = off")
        rows = await (await connection.execute(_COUNT, bounds(services.desk, days))).fetchall()
        if finished := [row for row in rows if row["counts"] and row["day"] <= _last_finished(services)]:
            await connection.execute(_KEEP, [json.dumps(finished, default=str)])
    return rows


def _last_finished(services: Services) -> date:
    return services.desk.day(services.now() - _SETTLING) - timedelta(days=1)
