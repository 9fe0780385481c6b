from functools import partial
from uuid import uuid4

from starlette.responses import Response

from shared.core.errors import Problem
from shared.http import Call, Function, streaming
from shared.turn import turn
from shared.turn.reply import Question, Reply

_KEY_CHARACTERS = 255


async def send_message(call: Call, body: Question) -> Reply | Response:
    """Send a message and get the reply."""
    call.choose_language(body.language)
    key = call.request.headers.get("idempotency-key") or str(uuid4())
    if len(key) > _KEY_CHARACTERS or not key.isprintable():
        raise Problem(
            400, "invalid_request", cause=f"Idempotency-Key: at most {_KEY_CHARACTERS} plain characters"
        )
    call.services.load_clients()
    take = partial(
        turn.take, call.services, call.caller, body, key, call.address if call.caller.guest else None
    )
    return await (streaming.respond(call, take) if streaming.wanted(call) else take())


app = Function("message", send_message)
message = app.target
