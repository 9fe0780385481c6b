from shared.routes.route import Route

ROUTES = [
    Route("POST", "/chat/start", "start", "visitor", "start_conversation"),
    Route("POST", "/chat/message", "message", "asker", "send_message"),
    Route("GET", "/chat/rate-limit", "rate_limit", "member", "read_rate_limit"),
    Route("GET", "/chat/conversations", "conversations", "member", "list_conversations"),
    Route("GET", "/chat/conversations/{id}", "conversations", "member", "read_conversation"),
    Route("DELETE", "/chat/conversations/{id}", "conversations", "member", "delete_conversation"),
    Route("GET", "/chat/me", "conversations", "member", "read_me"),
    Route("POST", "/ingest", "ingest", "admin", "ingest_articles", max_bytes=30_000_000, takes_files=True),
    Route("GET", "/admin/ai-status", "admin", "staff", "read_ai_status"),
    Route("GET", "/cron/backfill", "backfill", "cron", "run_backfill"),
    Route("GET", "/cron/summarize", "summarize", "cron", "run_summarize"),
    Route("GET", "/cron/maintain", "maintain", "cron", "run_maintain"),
    Route("GET", "/health", "web", "anyone", "read_health"),
    Route("GET", "/openapi.json", "web", "anyone", "read_openapi"),
]
