from functions.summarize import summaries
from shared.http import Call, Function, Route, runs


async def run_summarize(call: Call, query: runs.Budget) -> runs.Run:
    """Bring the summaries of long conversations up to date."""
    return await runs.run(call.services, "summarize", query, summaries.run)


app = Function("summarize", Route("GET", "/cron/summarize", "cron", run_summarize))
summarize = app.target
