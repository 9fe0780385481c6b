"""The webhooks. Whatever is not acknowledged is posted again, for up to a week."""

import asyncio
import hmac
import time
from collections import defaultdict

from starlette.responses import PlainTextResponse, Response

from functions.admin.whatsapp import envelope, receiving, reports
from functions.admin.whatsapp.envelope import Envelope, Message
from shared.alerts import whatsapp
from shared.core import database, log
from shared.core.errors import Problem
from shared.http import Call
from shared.members import auth, edits
from shared.services import Services

MAX_BYTES = 3_200_000  # Meta's largest batch.
_WRITERS_AT_ONCE = 8
_SECONDS = 200


async def verify_whatsapp(call: Call) -> Response:
    """Answer Meta's check with `hub.challenge`, if `hub.verify_token` is WHATSAPP_VERIFY_TOKEN."""
    query = call.request.query_params
    known = auth.matches(query.get("hub.verify_token", ""), call.services.settings.whatsapp_verify_token)
    if not (known and query.get("hub.mode") == "subscribe"):
        raise Problem(403, "forbidden")
    return PlainTextResponse(query.get("hub.challenge", ""))


async def hear_from_whatsapp(call: Call) -> Response:
    """Take messages and delivery reports from Meta's Cloud API, signed with WHATSAPP_APP_SECRET."""
    settings, body = call.services.settings, await call.request.body()
    secret = settings.whatsapp_app_secret
    signature = secret and "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    if not auth.matches(call.request.headers.get("x-hub-signature-256", ""), signature):
        raise auth.SignedOut
    await _take(call.services, envelope.read(body, settings.whatsapp_phone_number_id))
    return Response()  # Meta takes only a 200 for an acknowledgement.


async def hear_from_gupshup(call: Call) -> None:
    """Take Gupshup's messages and reports. Needs GUPSHUP_CALLBACK_SECRET, as `?secret=` or a bearer."""
    secret = call.request.query_params.get("secret") or call.token
    if not auth.matches(secret, call.services.settings.gupshup_callback_secret):
        raise auth.SignedOut
    await _take(call.services, envelope.read(await call.request.body()))


async def _take(services: Services, posted: Envelope) -> None:
    """Each writer's messages in the order in which they were written, and several writers at once."""
    await edits.refresh(services)
    by_writer: dict[str, list[Message]] = defaultdict(list)
    for message in sorted(posted.messages, key=lambda message: message.timestamp):
        by_writer[message.number or message.user_id].append(message)
    if by_writer:
        if not whatsapp.sender(services.settings):
            raise Problem(503, "not_set_up", "The settings for sending on WhatsApp are not all set.")
        await services.load_clients()
    places, deadline = asyncio.Semaphore(_WRITERS_AT_ONCE), time.monotonic() + _SECONDS

    async def answer(message: Message) -> bool:
        try:
            return time.monotonic() < deadline and await receiving.receive(services, message)
        except Exception as error:  # The other messages still get their answers.
            log.failure("whatsapp_message_failed", error)
            return False

    async def answer_all(messages: list[Message]) -> bool:
        async with places:
            return all([await answer(message) for message in messages])

    with database.patience(database.PROMPT_SECONDS):
        finished = await asyncio.gather(*map(answer_all, by_writer.values()))
    for report in posted.reports:
        await reports.take(services, report)
    if not all(finished):
        raise Problem(503, "unavailable")
