from shared.routes.route import Route

_WHOLE_ARTICLE = 30_000_000
_MANY_QUESTIONS = 1_000_000

ROUTES = [
    Route("GET", "/admin/articles", "admin", "admin", "list_articles"),
    Route("GET", "/admin/articles/{id}", "admin", "admin", "open_article"),
    Route("PUT", "/admin/articles/{id}", "admin", "admin", "save_article", _WHOLE_ARTICLE),
    Route("DELETE", "/admin/articles/{id}", "admin", "admin", "delete_article"),
    Route("DELETE", "/admin/articles/{id}/outdated/{language}", "admin", "admin", "confirm_text_current"),
    Route("GET", "/admin/articles/{id}/versions", "admin", "admin", "list_versions"),
    Route("POST", "/admin/articles/{id}/versions/{version}/restore", "admin", "admin", "restore_version"),
    Route("POST", "/admin/articles/{id}/restore", "admin", "admin", "restore_article"),
    Route("GET", "/admin/deleted-articles", "admin", "admin", "list_deleted_articles"),
    Route("POST", "/admin/preview", "admin", "admin", "preview_markdown", _WHOLE_ARTICLE),
    Route("POST", "/admin/search", "admin", "admin", "try_question", _MANY_QUESTIONS),
    Route("GET", "/admin/gaps", "admin", "admin", "list_gaps"),
    Route("GET", "/admin/gaps/{id}", "admin", "admin", "read_gap"),
    Route("POST", "/admin/gaps/{id}/ignore", "admin", "admin", "ignore_gap"),
    Route("POST", "/admin/gaps/{id}/reopen", "admin", "admin", "reopen_gap"),
    Route("GET", "/admin/staff-replies/{id}", "admin", "admin", "read_staff_reply"),
    Route("POST", "/admin/lessons", "admin", "admin", "teach_lesson", _MANY_QUESTIONS),
    Route("POST", "/admin/articles/{id}/unlink", "admin", "admin", "unlink_phrasing"),
    Route("POST", "/admin/articles/{id}/wordings", "admin", "admin", "approve_wording", _MANY_QUESTIONS),
    Route("DELETE", "/admin/articles/{id}/wordings/{wording_id}", "admin", "admin", "withdraw_wording"),
    Route("GET", "/chat/answers", "conversations", "member", "list_new_answers"),
    Route("DELETE", "/chat/answers/{id}", "conversations", "member", "dismiss_new_answer"),
    Route("GET", "/admin/dashboard", "admin", "admin", "read_dashboard"),
    Route("GET", "/admin/dashboard.csv", "admin", "admin", "export_dashboard", gives="text/csv"),
]
