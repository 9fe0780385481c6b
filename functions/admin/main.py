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
)
from shared.http import Function

app = Function("admin", alerts, articles, contacts, dashboard, feedback, gaps, inbox, people, reports, status)
admin = app.target
