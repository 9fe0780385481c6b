from datetime import datetime

from functions.backfill import likely_questions
from shared.http import Call, Function, Route, runs
from shared.knowledge import vectors
from shared.services import Services


async def run_backfill(call: Call, query: runs.Budget) -> runs.Run:
    """Embed the passages that lack a vector, and write likely questions for new ones."""
    return await runs.run(call.services, "backfill", query, _embed, likely_questions.write, outlook=_outlook)


async def _embed(services: Services, seconds: float) -> runs.Counts:
    return {"embedded": await vectors.backfill(services, seconds), "backlog": await vectors.backlog(services)}


def _outlook(services: Services, began: datetime) -> runs.Outlook:
    return runs.Outlook(embedder=services.embedder.model if services.embedder else None)


app = Function("backfill", Route("GET", "/cron/backfill", "cron", run_backfill))
backfill = app.target
