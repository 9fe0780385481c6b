from uuid import uuid4

from starlette.responses import Response

from functions.message import streaming
from functions.message.channel import WebChannel
from functions.message.models import Question, Reply
from shared.core.errors import Problem
from shared.features.civic.attachments import Attachments
from shared.features.learning.approved import ApprovedWordings
from shared.features.points import Points
from shared.http import Call, Function, Route
from shared.turn import turn
from shared.turn.channel import Origin
from shared.turn.incoming import Incoming

# Points come last, since they depend on what the others made of the message.
FEATURES = (ApprovedWordings(), Attachments(), Points())

_KEY_CHARACTERS = 255


async def send_message(call: Call, body: Question) -> Reply | Response:
    """Send a message and get the reply."""
    call.choose_language(body.language)
    key = call.request.headers.get("idempotency-key") or str(uuid4())
    if len(key) > _KEY_CHARACTERS or not key.isprintable():
        raise Problem(
            400, "invalid_request", cause=f"Idempotency-Key: at most {_KEY_CHARACTERS} plain characters"
        )
    origin = Origin(call.caller, body.conversation_id, call.address if call.caller.guest else None)
    incoming = Incoming(body.message, key, body.language, body.choice)

    async def take(emit: streaming.Emit | None = None) -> Reply:
        return Reply(**dict(await turn.take(call.services, WebChannel(origin, emit), incoming, FEATURES)))

    return await (streaming.respond(call, take) if streaming.wanted(call) else take())


async def wake(call: Call) -> None:
    """Get ready to answer. Sent when a member begins to type, it hides a cold start from them."""
    await call.services.load_clients()


app = Function(
    "message",
    Route("POST", "/chat/message", "asker", send_message, at_any_path=True),
    Route("POST", "/chat/wake", "anyone", wake),
)
message = app.target
