from datetime import datetime

from functions.maintain import learning, model_checks, reminders, retention, weekly_email, whatsapp
from shared.features.dashboard import counts
from shared.http import Call, Function, Route, runs
from shared.services import Services


async def run_maintain(call: Call, query: runs.Budget) -> runs.Run:
    """Retry alerts, send reminders, apply retention, group new gaps and send the weekly e-mail."""
    return await runs.run(
        call.services,
        "maintain",
        query,
        reminders.run,
        whatsapp.run,
        model_checks.run,
        retention.run,
        learning.run,
        weekly_email.run,
        outlook=_outlook,
    )


def _outlook(services: Services, began: datetime) -> runs.Outlook:
    """The run that counts a finished day also clears away whatever has grown old."""
    return runs.Outlook(
        again_at=min(
            counts.next_finished_at(services.desk, began), weekly_email.next_at(services.desk, began)
        ),
        unfinished=model_checks.any_failing(services),
    )


app = Function("maintain", Route("GET", "/cron/maintain", "cron", run_maintain))
maintain = app.target
