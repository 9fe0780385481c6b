"""The scheduled work, for every scheduler: ours, Vercel's, pg_cron and Cloud Scheduler."""

from infra.routes import ROUTES

CRONS = [route for route in ROUTES if route.role == "cron"]
EVERY_MINUTES = 5
SCHEDULE = f"*/{EVERY_MINUTES} * * * *"
