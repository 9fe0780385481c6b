from functions.web import health, pages
from shared.http import Function

app = Function("web", health, pages)
web = app.target
