from functions.backfill import likely_questions
from shared.http import Call, Function, Route, runs
from shared.knowledge import vectors
from shared.services import Services


async def run_backfill(call: Call, query: runs.Budget) -> runs.Run:
    """Embed the passages that lack a vector, and write likely questions for new ones."""
    return await runs.run(call.services, "backfill", query, _embed, likely_questions.write)


async def _embed(services: Services, seconds: float) -> runs.Counts:
    return {"embedded": await vectors.backfill(services, seconds), "backlog": await vectors.backlog(services)}


app = Function("backfill", Route("GET", "/cron/backfill", "cron", run_backfill))
backfill = app.target
