from shared.routes.route import Route

_WHOLE_ARTICLE = 30_000_000

ROUTES = [
    Route("GET", "/admin/articles", "admin", "admin", "list_articles"),
    Route("GET", "/admin/articles/{id}", "admin", "admin", "open_article"),
    Route("PUT", "/admin/articles/{id}", "admin", "admin", "save_article", _WHOLE_ARTICLE),
    Route("DELETE", "/admin/articles/{id}", "admin", "admin", "delete_article"),
    Route("DELETE", "/admin/articles/{id}/outdated/{language}", "admin", "admin", "confirm_text_current"),
    Route("GET", "/admin/articles/{id}/versions", "admin", "admin", "list_versions"),
    Route("POST", "/admin/articles/{id}/versions/{version}/restore", "admin", "admin", "restore_version"),
    Route("GET", "/admin/deleted-articles", "admin", "admin", "list_deleted_articles"),
    Route("POST", "/admin/preview", "admin", "admin", "preview_markdown", _WHOLE_ARTICLE),
    Route("POST", "/admin/search", "admin", "admin", "try_question", max_bytes=500_000),
]
