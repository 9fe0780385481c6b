"""Sending through Gupshup."""

import json
from collections.abc import Mapping

import httpx
from pydantic import Field, ValidationError

from shared.alerts.outcome import SendResult, detail
from shared.alerts.whatsapp.sender import (
    Content,
    Recipient,
    Template,
    TemplateName,
    connected,
    fetch,
    refused,
    unanswered,
)
from shared.core.models import Model, Text
from shared.core.settings import Settings


class _Answer(Model):
    message_id: Text | None = Field(default=None, alias="messageId")
    message: object = None


class Gupshup:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._api = settings.gupshup_api_url.rstrip("/")
        self.number = settings.gupshup_source
        self.webhook_secret = settings.gupshup_callback_secret
        self.templates: Mapping[TemplateName, str] = {
            "alert": settings.gupshup_template_id,
            "reply": settings.gupshup_reply_template_id,
        }

    async def send(
        self, to: Recipient, what: Content | Template, seconds: float, attempt: str = ""
    ) -> SendResult:
        if not to.number:
            return SendResult("failed", "Gupshup cannot write to somebody who hides their number.", "address")
        form = {
            "channel": "whatsapp",
            "source": self.number,
            "destination": to.number,
            "src.name": self._settings.gupshup_app_name,
        }
        if isinstance(what, Template):
            path = "template/msg"
            form["template"] = json.dumps({"id": self.templates[what.name], "params": what.parameters})
        else:
            path = "msg"
            form["message"] = json.dumps(_message(what))
        try:
            async with connected(seconds) as client:
                headers = {"apikey": self._settings.gupshup_api_key}
                response = await client.post(f"{self._api}/wa/api/v1/{path}", data=form, headers=headers)
        except (httpx.HTTPError, TimeoutError) as error:
            return unanswered("Gupshup", error)
        try:
            answer = _Answer.model_validate_json(response.content)
        except ValidationError:
            answer = _Answer()
        if response.is_success and answer.message_id:
            return SendResult("accepted", provider_id=answer.message_id)
        return refused(response, detail(f"Gupshup {response.status_code}", answer.message))

    async def download(self, client: httpx.AsyncClient, id: str, url: str) -> bytes | None:
        """The address comes in the callback, which is not signed, so only Gupshup's own are followed."""
        address = httpx.URL(url)
        own = address.scheme == "https" and address.host.endswith(".gupshup.io")
        return await fetch(client, url, {}) if own or url.startswith(f"{self._api}/") else None


def _message(content: Content) -> dict[str, object]:
    options = [
        {"type": "text", "postbackText": each.id, **each.model_dump(exclude={"id"}, exclude_defaults=True)}
        for each in content.options
    ]
    if not options:
        return {"type": "text", "text": content.text}
    if not content.menu:
        return {"type": "quick_reply", "content": {"type": "text", "text": content.text}, "options": options}
    return {
        "type": "list",
        "body": content.text,
        "globalButtons": [{"type": "text", "title": content.menu}],
        "items": [{"title": content.menu, "options": options}],
    }
