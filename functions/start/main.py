from uuid import UUID

from pydantic import Field

from shared.conversations import conversations
from shared.core.models import Language, Model
from shared.http import Call, Function, Route
from shared.members import auth, quota


class Start(Model):
    language: Language | None = None


class NewConversation(Model):
    conversation_id: UUID
    message: str = Field(description="A welcome. It is not kept in the conversation.")
    language: str
    rate_limit: quota.RateLimit
    guest_token: str | None = Field(description="Given to a guest, to send from now on.")


async def start_conversation(call: Call, body: Start) -> NewConversation:
    """Start a conversation."""
    services = call.services
    call.choose_language(body.language)
    return NewConversation(
        conversation_id=await conversations.start(services, call.member.id, call.language),
        message=call.say("chat.welcome", desk=services.desk.name),
        language=call.language,
        rate_limit=await quota.read(services, call.member),
        guest_token=auth.guest_token(services, call.member.id) if call.member.guest else None,
    )


app = Function("start", Route("POST", "/chat/start", "visitor", start_conversation))
start = app.target
