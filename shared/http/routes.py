"""The one table behind local routing, OpenAPI and the rewrites in vercel.json."""

from dataclasses import dataclass
from typing import Literal

PREFIX = "/functions/v1"

Role = Literal[
    "anyone",  # No token is read.
    "visitor",  # A member, or a newcomer with no token where the desk allows guests.
    "asker",  # A member or guest, whom the handler loads and limits within its own round trips.
    "member",  # A member or guest.
    "staff",  # A volunteer or an admin.
    "admin",
    "cron",
]


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    path: str
    function: str
    role: Role
    handler: str
    max_bytes: int = 64_000
    takes_files: bool = False  # As multipart parts named `file`.
    gives: str = ""  # The reply's media type, when it is not plain JSON.
    page: bool = False  # Served outside the prefix, and no part of the API.

    @property
    def full_path(self) -> str:
        return self.path if self.page else PREFIX + self.path


_ARTICLES = 30_000_000
_QUESTIONS = 1_000_000
_PHOTO = 8_000_000  # A little over the limit on a photo, so that the refusal can name that limit.

ROUTES = [
    # The chat.
    Route("POST", "/chat/start", "start", "visitor", "start_conversation"),
    Route("POST", "/chat/message", "message", "asker", "send_message"),
    Route("GET", "/chat/rate-limit", "rate_limit", "member", "read_rate_limit"),
    Route("POST", "/chat/escalate", "escalate", "member", "request_person"),
    Route("GET", "/chat/conversations", "conversations", "member", "list_conversations"),
    Route("GET", "/chat/conversations/{id}", "conversations", "member", "read_conversation"),
    Route("DELETE", "/chat/conversations/{id}", "conversations", "member", "delete_conversation"),
    Route("GET", "/chat/me", "conversations", "member", "read_me"),
    Route("POST", "/chat/guest", "conversations", "member", "adopt_guest"),
    Route("POST", "/chat/conversations/{id}/resume", "conversations", "member", "resume_assistant"),
    Route("PUT", "/chat/messages/{id}/feedback", "conversations", "member", "give_feedback"),
    Route("GET", "/chat/answers", "conversations", "member", "list_new_answers"),
    Route("DELETE", "/chat/answers/{id}", "conversations", "member", "dismiss_new_answer"),
    Route("GET", "/chat/articles/{id}", "conversations", "member", "read_article"),
    # Photos, letters, the map and regions.
    Route("GET", "/chat/conversations/{id}/attachments", "letters", "member", "read_attachments"),
    Route(
        "POST", "/chat/conversations/{id}/photos", "letters", "member", "add_photo", _PHOTO, takes_files=True
    ),
    Route("GET", "/chat/photos/{id}", "letters", "member", "read_photo", gives="image/jpeg"),
    Route("DELETE", "/chat/photos/{id}", "letters", "member", "delete_photo"),
    Route("POST", "/chat/conversations/{id}/letter", "letters", "member", "start_letter"),
    Route("PATCH", "/chat/conversations/{id}/letter", "letters", "member", "edit_letter"),
    Route("DELETE", "/chat/conversations/{id}/letter", "letters", "member", "discard_letter"),
    Route(
        "GET",
        "/chat/conversations/{id}/letter/pdf",
        "letters",
        "member",
        "download_letter",
        gives="application/pdf",
    ),
    Route("PUT", "/chat/conversations/{id}/report", "letters", "member", "share_report"),
    Route("DELETE", "/chat/conversations/{id}/report", "letters", "member", "withdraw_report"),
    Route("GET", "/map/reports", "letters", "anyone", "read_feed", gives="application/geo+json"),
    Route("POST", "/chat/search", "letters", "member", "search_documents"),
    Route("GET", "/chat/region", "letters", "member", "read_region"),
    Route("PUT", "/chat/region", "letters", "member", "choose_region"),
    # The staff console.
    Route("POST", "/ingest", "ingest", "admin", "ingest_articles", _ARTICLES, takes_files=True),
    Route("GET", "/admin/sources", "ingest", "admin", "list_sources"),
    Route("POST", "/admin/sources", "ingest", "admin", "add_source"),
    Route("GET", "/admin/sources/{id}", "ingest", "admin", "read_source"),
    Route("PATCH", "/admin/sources/{id}", "ingest", "admin", "change_source"),
    Route("DELETE", "/admin/sources/{id}", "ingest", "admin", "remove_source"),
    Route("POST", "/admin/sources/{id}/sync", "ingest", "admin", "sync_source"),
    Route("GET", "/admin/ai-status", "admin", "staff", "read_ai_status"),
    Route("GET", "/admin/inbox", "admin", "staff", "count_inbox"),
    Route("GET", "/admin/escalations", "admin", "staff", "list_escalations"),
    Route("GET", "/admin/escalations/{id}", "admin", "staff", "read_escalation"),
    Route("PATCH", "/admin/escalations/{id}", "admin", "staff", "change_escalation"),
    Route("POST", "/admin/escalations/{id}/acknowledge", "admin", "staff", "acknowledge_escalation"),
    Route("POST", "/admin/escalations/{id}/reply", "admin", "staff", "reply_to_escalation"),
    Route("POST", "/admin/escalations/{id}/resolve", "admin", "staff", "resolve_escalation"),
    Route("POST", "/admin/escalations/{id}/dismiss", "admin", "staff", "dismiss_escalation"),
    Route("GET", "/admin/conversations", "admin", "staff", "list_all_conversations"),
    Route("GET", "/admin/conversations/{id}", "admin", "staff", "read_case"),
    Route("POST", "/admin/conversations/{id}/escalate", "admin", "staff", "take_over"),
    Route("POST", "/admin/conversations/{id}/handled", "admin", "staff", "mark_handled"),
    Route("GET", "/admin/deleted-conversations", "admin", "staff", "list_deleted_conversations"),
    Route("POST", "/admin/conversations/{id}/trace/handled", "admin", "staff", "mark_deleted_handled"),
    Route("GET", "/admin/feedback", "admin", "admin", "list_feedback"),
    Route("POST", "/admin/feedback/{id}/review", "admin", "admin", "review_feedback"),
    Route("GET", "/admin/alerts", "admin", "admin", "list_alerts"),
    Route("GET", "/admin/alerts/channels", "admin", "staff", "read_channels"),
    Route("POST", "/admin/alerts/test", "admin", "admin", "send_test_alert"),
    Route("GET", "/admin/members", "admin", "admin", "list_members"),
    Route("POST", "/admin/members", "admin", "admin", "save_member"),
    Route("DELETE", "/admin/members/{id}", "admin", "admin", "erase_member"),
    Route("GET", "/admin/staff", "admin", "staff", "list_staff"),
    Route("POST", "/admin/staff", "admin", "admin", "save_staff"),
    Route("DELETE", "/admin/staff/{id}", "admin", "admin", "remove_staff"),
    Route("GET", "/admin/contacts", "admin", "admin", "read_contacts"),
    Route("PUT", "/admin/contacts", "admin", "admin", "save_contacts"),
    Route("POST", "/hooks/gupshup", "admin", "anyone", "hear_from_gupshup"),
    Route("POST", "/hooks/resend", "admin", "anyone", "hear_from_resend"),
    Route("GET", "/admin/articles", "admin", "admin", "list_articles"),
    Route("POST", "/admin/articles", "admin", "admin", "change_articles", _QUESTIONS),
    Route("GET", "/admin/articles/{id}", "admin", "admin", "open_article"),
    Route("PUT", "/admin/articles/{id}", "admin", "admin", "save_article", _ARTICLES),
    Route("DELETE", "/admin/articles/{id}", "admin", "admin", "delete_article"),
    Route("DELETE", "/admin/articles/{id}/outdated/{language}", "admin", "admin", "confirm_text_current"),
    Route("GET", "/admin/articles/{id}/versions", "admin", "admin", "list_versions"),
    Route("POST", "/admin/articles/{id}/versions/{version}/restore", "admin", "admin", "restore_version"),
    Route("POST", "/admin/articles/{id}/restore", "admin", "admin", "restore_article"),
    Route("GET", "/admin/articles/{id}/scans/{page}", "admin", "admin", "read_scan", gives="image/jpeg"),
    Route("GET", "/admin/disagreements", "admin", "admin", "list_disagreements"),
    Route("DELETE", "/admin/disagreements/{key}", "admin", "admin", "dismiss_disagreement"),
    Route("GET", "/admin/deleted-articles", "admin", "admin", "list_deleted_articles"),
    Route("GET", "/admin/conflicts", "admin", "admin", "list_conflicts"),
    Route("POST", "/admin/conflicts/{conflict}", "admin", "admin", "resolve_conflict"),
    Route("POST", "/admin/preview", "admin", "admin", "preview_markdown", _ARTICLES),
    Route("POST", "/admin/search", "admin", "admin", "try_question", _QUESTIONS),
    Route("GET", "/admin/gaps", "admin", "admin", "list_gaps"),
    Route("GET", "/admin/gaps/{id}", "admin", "admin", "read_gap"),
    Route("POST", "/admin/gaps/{id}/ignore", "admin", "admin", "ignore_gap"),
    Route("POST", "/admin/gaps/{id}/reopen", "admin", "admin", "reopen_gap"),
    Route("GET", "/admin/staff-replies/{id}", "admin", "admin", "read_staff_reply"),
    Route("POST", "/admin/lessons", "admin", "admin", "teach_lesson", _QUESTIONS),
    Route("GET", "/admin/proposals", "admin", "admin", "list_proposals"),
    Route("POST", "/admin/proposals/{id}/accept", "admin", "admin", "accept_proposal"),
    Route("POST", "/admin/proposals/{id}/decline", "admin", "admin", "decline_proposal"),
    Route("DELETE", "/admin/proposals/{id}/decline", "admin", "admin", "undo_declining"),
    Route("POST", "/admin/articles/{id}/passages", "admin", "admin", "offer_passages", _QUESTIONS),
    Route("POST", "/admin/articles/{id}/sentences", "admin", "admin", "add_sentence", _QUESTIONS),
    Route("GET", "/admin/articles/{id}/phrasings", "admin", "admin", "list_phrasings"),
    Route("POST", "/admin/articles/{id}/unlink", "admin", "admin", "unlink_phrasing"),
    Route("POST", "/admin/articles/{id}/wordings", "admin", "admin", "approve_wording", _QUESTIONS),
    Route("DELETE", "/admin/articles/{id}/wordings/{wording_id}", "admin", "admin", "withdraw_wording"),
    Route("GET", "/admin/dashboard", "admin", "admin", "read_dashboard"),
    Route("GET", "/admin/dashboard.csv", "admin", "admin", "export_dashboard", gives="text/csv"),
    Route("GET", "/admin/conversations/{id}/attachments", "admin", "staff", "inspect_attachments"),
    Route("GET", "/admin/reports", "admin", "admin", "list_reports"),
    Route("PATCH", "/admin/reports/{id}", "admin", "admin", "reword_report"),
    Route("POST", "/admin/reports/{id}/approve", "admin", "admin", "approve_report"),
    Route("POST", "/admin/reports/{id}/reject", "admin", "admin", "reject_report"),
    # Scheduled.
    Route("GET", "/cron/backfill", "backfill", "cron", "run_backfill"),
    Route("GET", "/cron/summarize", "summarize", "cron", "run_summarize"),
    Route("GET", "/cron/maintain", "maintain", "cron", "run_maintain"),
    Route("GET", "/cron/ingest", "ingest", "cron", "run_sync"),
    # The desk itself, and its pages.
    Route("GET", "/health", "web", "anyone", "read_health"),
    Route("GET", "/openapi.json", "web", "anyone", "read_openapi"),
    Route("GET", "/desk", "web", "anyone", "read_desk"),
    Route("GET", "/", "web", "anyone", "chat_page", page=True),
    Route("GET", "/admin", "web", "anyone", "console_page", page=True),
    Route("GET", "/map", "web", "anyone", "map_page", page=True),
    Route("GET", "/widget.js", "web", "anyone", "widget_script", page=True),
    Route("GET", "/offline.js", "web", "anyone", "offline_worker", page=True),
    Route("GET", "/static/{path:path}", "web", "anyone", "static_file", page=True),
]
