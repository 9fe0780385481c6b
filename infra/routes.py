"""The one table behind local routing, OpenAPI, the schedules and the rewrites in vercel.json."""

from functions.admin.main import app as admin
from functions.backfill.main import app as backfill
from functions.conversations.main import app as conversations
from functions.escalate.main import app as escalate
from functions.ingest.main import app as ingest
from functions.letters.main import app as letters
from functions.maintain.main import app as maintain
from functions.message.main import app as message
from functions.rate_limit.main import app as rate_limit
from functions.start.main import app as start
from functions.summarize.main import app as summarize
from functions.web.main import app as web

FUNCTIONS = {
    app.name: app
    for app in (
        start,
        message,
        rate_limit,
        escalate,
        conversations,
        letters,
        ingest,
        admin,
        backfill,
        summarize,
        maintain,
        web,
    )
}
ROUTES = [route for app in FUNCTIONS.values() for route in app.routes]
