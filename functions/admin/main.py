from functions.admin import alerts, articles, dashboard, gaps, inbox, people, reports, status
from shared.http import Function

app = Function("admin", alerts, articles, dashboard, gaps, inbox, people, reports, status)
admin = app.target
