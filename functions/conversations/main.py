from functions.conversations import answers, articles, feedback, history, me, sign_in, whatsapp
from shared.http import Function, Route

app = Function(
    "conversations",
    Route("GET", "/chat/conversations", "member", history.list_conversations),
    Route("GET", "/chat/conversations/{id}", "member", history.read_conversation),
    Route("DELETE", "/chat/conversations/{id}", "member", history.delete_conversation),
    Route("GET", "/chat/me", "member", me.read_me),
    Route("GET", "/chat/whatsapp", "member", whatsapp.read_whatsapp),
    Route("POST", "/chat/whatsapp", "member", whatsapp.start_link),
    Route("DELETE", "/chat/whatsapp", "member", whatsapp.unlink_whatsapp),
    Route("POST", "/chat/guest", "member", me.adopt_guest),
    Route("POST", "/chat/conversations/{id}/resume", "member", history.resume_assistant),
    Route("PUT", "/chat/messages/{id}/feedback", "member", feedback.give_feedback),
    Route("GET", "/chat/answers", "member", answers.list_new_answers),
    Route("DELETE", "/chat/answers/{id}", "member", answers.dismiss_new_answer),
    Route("GET", "/chat/articles/{id}", "member", articles.read_article),
    Route("POST", "/auth/code", "anyone", sign_in.send_code),
    Route("POST", "/auth/sign-in", "anyone", sign_in.sign_in),
    Route("POST", "/auth/sign-out", "member", sign_in.sign_out),
)
conversations = app.target
