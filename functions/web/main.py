from functions.web import about, health, pages
from shared.http import Function

app = Function("web", about, health, pages)
web = app.target
