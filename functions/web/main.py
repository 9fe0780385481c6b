from functions.web import about, health, logo, pages
from shared.http import Function, Route

app = Function(
    "web",
    Route("GET", "/health", "anyone", health.read_health),
    Route("GET", "/openapi.json", "anyone", health.read_openapi),
    Route("GET", "/desk", "anyone", about.read_desk),
    Route("GET", "/", "anyone", pages.chat_page, page=True),
    Route("GET", "/admin", "anyone", pages.console_page, page=True),
    Route("GET", "/sign-in", "anyone", pages.link_page, page=True),
    Route("GET", "/map", "anyone", pages.map_page, page=True),
    Route("GET", "/logo", "anyone", logo.read_logo, page=True),
    Route("GET", "/widget.js", "anyone", pages.widget_script, page=True),
    Route("GET", "/offline.js", "anyone", pages.offline_worker, page=True),
    Route("GET", "/static/{path:path}", "anyone", pages.static_file, page=True),
)
web = app.target
