from functions.admin import articles, dashboard, gaps, inbox, people, reports, status
from shared.http import Function

app = Function("admin", articles, dashboard, gaps, inbox, people, reports, status)
admin = app.target
