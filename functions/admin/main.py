from functions.admin import (
    alerts,
    articles,
    contacts,
    dashboard,
    feedback,
    gaps,
    inbox,
    people,
    reports,
    status,
    upkeep,
)
from shared.http import Function

app = Function(
    "admin", alerts, articles, contacts, dashboard, feedback, gaps, inbox, people, reports, status, upkeep
)
admin = app.target
