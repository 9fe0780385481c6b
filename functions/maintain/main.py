from functions.maintain import model_checks, reminders, retention, weekly_email
from shared.conversations.whatsapp import outbox
from shared.features.learning import upkeep as learning
from shared.http import Call, Function, Route, runs


async def run_maintain(call: Call, query: runs.Budget) -> runs.Run:
    """Retry alerts, send reminders, apply retention, group new gaps and send the weekly e-mail."""
    return await runs.run(
        call.services,
        "maintain",
        query,
        reminders.run,
        outbox.run,
        model_checks.run,
        retention.run,
        learning.run,
        weekly_email.run,
    )


app = Function("maintain", Route("GET", "/cron/maintain", "cron", run_maintain))
maintain = app.target
