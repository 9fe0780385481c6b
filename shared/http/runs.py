"""Running a scheduled function's jobs, and the record that it ran."""

import time
from collections.abc import Awaitable, Callable
from datetime import datetime

from psycopg.types.json import Jsonb
from pydantic import Field

from shared.core import log
from shared.core.errors import DatabaseDown
from shared.core.models import Model
from shared.members import edits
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
    if_due: bool = Field(False, description="Return at once, with an empty result, unless there is work.")


class Run(Model):
    name: str
    ran_at: datetime
    result: Counts
    idle_at: datetime | None = Field(
        default=None, description="When it was last found to have nothing to do."
    )

    @property
    def seen_at(self) -> datetime:
        return max(self.ran_at, self.idle_at or self.ran_at)


class Outlook(Model):
    """What `helpdesk.has_work` needs to know of a function's next run, and cannot find in the tables."""

    again_at: datetime | None = None
    unfinished: bool = False
    embedder: str | None = None


_RECORD = """
insert into helpdesk.cron_runs (name, ran_at, result, began_at, setup, outlook)
values (%s, %s, %s, %s, %s, %s)
on conflict (name) do update set (ran_at, result, began_at, setup, outlook) =
    (excluded.ran_at, excluded.result, excluded.began_at, excluded.setup, excluded.outlook)
"""

_IS_DUE = """
select exists (select from helpdesk.cron_runs where name = %(name)s and setup <> %(setup)s)
    or helpdesk.cron_is_due(%(name)s, %(now)s, '0')
"""


async def run(
    services: Services,
    name: str,
    budget: Budget,
    *jobs: Job,
    outlook: Callable[[Services, datetime], Outlook] = lambda services, began: Outlook(),
) -> Run:
    """Each job but the last may take half of the time that is left, so the most pressing goes first."""
    await edits.refresh(services)
    began, setup = services.now(), Jsonb(_setup(services))
    if budget.if_due and not await services.db.value(_IS_DUE, {"name": name, "setup": setup, "now": began}):
        return Run(name=name, ran_at=began, result={}, idle_at=began)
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
    ahead = Jsonb(outlook(services, began).model_dump(mode="json"))
    await services.db.run(_RECORD, (name, done.ran_at, Jsonb(result), began, setup, ahead))
    return done


async def latest(services: Services) -> list[Run]:
    rows = await services.db.all("select name, ran_at, result, idle_at from helpdesk.cron_runs order by name")
    return [Run(**row) for row in rows]


def _setup(services: Services) -> dict[str, object]:
    """The settings that decide what work there is. After a change, each function runs once."""
    settings, desk = services.settings, services.desk
    return {
        "writes": bool(settings.writing_models) and not settings.ai_switched_off,
        "models": [settings.helpdesk_embeddings, *(model.id for model in settings.hosted_models)],
        "limits": desk.limits.model_dump(mode="json"),
        "languages": list(desk.languages),
        "edits": dict(services.edits),
    }
