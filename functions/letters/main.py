from functions.letters import documents, drafts, photos, sharing
from shared.http import Function, Route

_PHOTO_BYTES = 8_000_000  # A little over the limit on a photo, so that the refusal can name that limit.

app = Function(
    "letters",
    Route("GET", "/chat/conversations/{id}/attachments", "member", drafts.read_attachments),
    Route(
        "POST", "/chat/conversations/{id}/photos", "member", photos.add_photo, _PHOTO_BYTES, takes_files=True
    ),
    Route("GET", "/chat/photos/{id}", "member", photos.read_photo, gives="image/jpeg"),
    Route("DELETE", "/chat/photos/{id}", "member", photos.delete_photo),
    Route("POST", "/chat/conversations/{id}/letter", "member", drafts.start_letter),
    Route("PATCH", "/chat/conversations/{id}/letter", "member", drafts.edit_letter),
    Route("DELETE", "/chat/conversations/{id}/letter", "member", drafts.discard_letter),
    Route(
        "GET",
        "/chat/conversations/{id}/letter/pdf",
        "member",
        drafts.download_letter,
        gives="application/pdf",
    ),
    Route("PUT", "/chat/conversations/{id}/report", "member", sharing.share_report),
    Route("DELETE", "/chat/conversations/{id}/report", "member", sharing.withdraw_report),
    Route("GET", "/map/reports", "anyone", sharing.read_feed, gives="application/geo+json"),
    Route("POST", "/chat/search", "member", documents.search_documents),
    Route("GET", "/chat/region", "member", documents.read_region),
    Route("PUT", "/chat/region", "member", documents.choose_region),
)
letters = app.target
