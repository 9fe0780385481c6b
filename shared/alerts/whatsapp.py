"""WhatsApp, through Gupshup. Only an approved template reaches somebody who has not written that day."""

import asyncio
import json
import ssl
from collections.abc import Sequence
from functools import cache

import httpx
from pydantic import Field, ValidationError

from shared.alerts.outcome import SendResult, detail
from shared.core.models import Model, Text
from shared.core.settings import Settings


class _Answer(Model):
    message_id: Text | None = Field(default=None, alias="messageId")
    message: object = None


def is_set_up(settings: Settings) -> bool:
    return all(
        (
            settings.gupshup_api_key,
            settings.gupshup_app_name,
            settings.gupshup_source,
            settings.gupshup_template_id,
        )
    )


async def send(settings: Settings, number: str, parameters: Sequence[str], *, seconds: float) -> SendResult:
    if not is_set_up(settings):
        return SendResult("not_set_up", "The GUPSHUP settings are not all set.")
    form = {
        "channel": "whatsapp",
        "source": settings.gupshup_source,
        "destination": number,
        "src.name": settings.gupshup_app_name,
        "template": json.dumps({"id": settings.gupshup_template_id, "params": parameters}),
    }
    try:
        async with httpx.AsyncClient(verify=_certificates()) as client, asyncio.timeout(seconds):
            response = await client.post(
                f"{settings.gupshup_api_url.rstrip('/')}/wa/api/v1/template/msg",
                data=form,
                headers={"apikey": settings.gupshup_api_key},
            )
    except (httpx.HTTPError, TimeoutError):
        return SendResult("queued", "Gupshup did not answer.", "down")
    try:
        answer = _Answer.model_validate_json(response.content)
    except ValidationError:
        answer = _Answer()
    if response.is_success and answer.message_id:
        return SendResult("accepted", provider_id=answer.message_id)
    why = detail(f"Gupshup {response.status_code}", answer.message)
    if response.is_server_error or response.status_code == 429:
        return SendResult("queued", why, "down")
    return SendResult("failed", why, "key" if response.status_code in (401, 403) else "other")


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
