from shared.routes.route import Route

_CONVERSATION = "/chat/conversations/{id}"

ROUTES = [
    Route("GET", f"{_CONVERSATION}/attachments", "letters", "member", "read_attachments"),
    # A little over the limit on a photo, so that the refusal can name that limit.
    Route(
        "POST",
        f"{_CONVERSATION}/photos",
        "letters",
        "member",
        "add_photo",
        max_bytes=8_000_000,
        takes_files=True,
    ),
    Route("GET", "/chat/photos/{id}", "letters", "member", "read_photo", gives="image/jpeg"),
    Route("DELETE", "/chat/photos/{id}", "letters", "member", "delete_photo"),
    Route("POST", f"{_CONVERSATION}/letter", "letters", "member", "start_letter"),
    Route("PATCH", f"{_CONVERSATION}/letter", "letters", "member", "edit_letter"),
    Route("DELETE", f"{_CONVERSATION}/letter", "letters", "member", "discard_letter"),
    Route(
        "GET", f"{_CONVERSATION}/letter/pdf", "letters", "member", "download_letter", gives="application/pdf"
    ),
    Route("PUT", f"{_CONVERSATION}/report", "letters", "member", "share_report"),
    Route("DELETE", f"{_CONVERSATION}/report", "letters", "member", "withdraw_report"),
    Route("GET", "/map/reports", "letters", "anyone", "read_feed", gives="application/geo+json"),
    Route("POST", "/chat/search", "letters", "member", "search_documents"),
    Route("GET", "/chat/region", "letters", "member", "read_region"),
    Route("PUT", "/chat/region", "letters", "member", "choose_region"),
    Route("GET", "/admin/conversations/{id}/attachments", "admin", "staff", "inspect_attachments"),
    Route("GET", "/admin/reports", "admin", "admin", "list_reports"),
    Route("POST", "/admin/reports/{id}/approve", "admin", "admin", "approve_report"),
    Route("POST", "/admin/reports/{id}/reject", "admin", "admin", "reject_report"),
]
