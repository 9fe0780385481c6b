"""Running a scheduled function's jobs, and the record that it ran."""

import time
from collections.abc import Awaitable, Callable
from datetime import datetime

from psycopg.types.json import Jsonb
from pydantic import Field

from shared.core import log
from shared.core.errors import DatabaseDown
from shared.core.models import Model
from shared.services import Services

Counts = dict[str, int]
Job = Callable[[Services, float], Awaitable[Counts]]
"""Works for at most so many seconds, and counts what it did."""

# Leaves room within the platforms' 300, and ends before the next run starts.
_SECONDS = 240


class Budget(Model):
    seconds: float = Field(
        _SECONDS, ge=10, le=_SECONDS, description="What is not done by then waits for the next run."
    )


class Run(Model):
    name: str
    ran_at: datetime
    result: Counts


async def run(services: Services, name: str, budget: Budget, *jobs: Job) -> Run:
    """Each job but the last may take half of the time that is left, so the most pressing goes first."""
    result: Counts = {}
    deadline = time.monotonic() + budget.seconds
    for job in jobs:
        share = 1 if job is jobs[-1] else 0.5
        try:
            result |= await job(services, share * (deadline - time.monotonic()))
        except DatabaseDown:
            raise
        except Exception as error:  # The other jobs still have their turn.
            log.failure("job_failed", error, job=f"{job.__module__}.{job.__name__}")
            result["failed_jobs"] = result.get("failed_jobs", 0) + 1
    done = Run(name=name, ran_at=services.now(), result=result)
    await services.db.run(
        """insert into helpdesk.cron_runs values (%s, %s, %s)
           on conflict (name) do update set ran_at = excluded.ran_at, result = excluded.result""",
        (name, done.ran_at, Jsonb(result)),
    )
    return done


async def latest(services: Services) -> list[Run]:
    return [Run(**row) for row in await services.db.all("select * from helpdesk.cron_runs order by name")]
