from shared.routes.route import Route

ROUTES = [
    Route("GET", "/desk", "web", "anyone", "read_desk"),
    Route("GET", "/chat/articles/{id}", "conversations", "member", "read_article"),
    Route("GET", "/", "web", "anyone", "chat_page", page=True),
    Route("GET", "/admin", "web", "anyone", "console_page", page=True),
    Route("GET", "/map", "web", "anyone", "map_page", page=True),
    Route("GET", "/widget.js", "web", "anyone", "widget_script", page=True),
    Route("GET", "/offline.js", "web", "anyone", "offline_worker", page=True),
    Route("GET", "/static/{path:path}", "web", "anyone", "static_file", page=True),
]
