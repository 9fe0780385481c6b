from shared.handover import upkeep as handover
from shared.http import Call, Function
from shared.learning import upkeep as learning
from shared.upkeep import retention, runs, watch


async def run_maintain(call: Call, query: runs.Budget) -> runs.Run:
    """Retry alerts, send reminders, apply retention and group new gaps."""
    return await runs.run(
        call.services, "maintain", query, handover.run, watch.run, retention.run, learning.run
    )


app = Function("maintain", run_maintain)
maintain = app.target
