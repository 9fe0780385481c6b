"""Sending through Meta's Cloud API."""

from collections.abc import Mapping
from urllib.parse import quote

import httpx
from pydantic import ValidationError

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


class _Sent(Model):
    id: Text


class _Error(Model):
    code: int | None = None
    message: str = ""


class _Answer(Model):
    messages: list[_Sent] = []
    error: _Error | None = None
    url: str = ""


class Meta:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._api = settings.whatsapp_api_url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {settings.whatsapp_token}"}
        self.number = settings.whatsapp_number
        self.webhook_secret = settings.whatsapp_app_secret
        self.templates: Mapping[TemplateName, str] = {
            "alert": settings.whatsapp_alert_template,
            "reply": settings.whatsapp_reply_template,
        }

    async def send(
        self, to: Recipient, what: Content | Template, seconds: float, attempt: str = ""
    ) -> SendResult:
        kind, part = self._part(what)
        body = {
            "messaging_product": "whatsapp",
            **({"to": to.number} if to.number else {"recipient": to.user_id}),
            **({"biz_opaque_callback_data": attempt} if attempt else {}),
            "type": kind,
            kind: part,
        }
        url = f"{self._api}/{self._settings.whatsapp_phone_number_id}/messages"
        try:
            async with connected(seconds) as client:
                response = await client.post(url, json=body, headers=self._headers)
        except (httpx.HTTPError, TimeoutError) as error:
            return unanswered("Meta", error)
        answer = _read(response)
        if response.is_success and answer.messages:
            return SendResult("accepted", provider_id=answer.messages[0].id)
        why = answer.error or _Error()
        return refused(
            response, detail(f"Meta {why.code or response.status_code}", why.message), str(why.code)
        )

    async def download(self, client: httpx.AsyncClient, id: str, url: str) -> bytes | None:
        found = _read(await client.get(f"{self._api}/{quote(id, safe='')}", headers=self._headers))
        return await fetch(client, found.url, self._headers) if found.url else None

    def _part(self, what: Content | Template) -> tuple[str, object]:
        if isinstance(what, Template):
            parameters = [{"type": "text", "text": each} for each in what.parameters]
            return "template", {
                "name": self.templates[what.name],
                "language": {"code": self._settings.whatsapp_template_language},
                "components": [{"type": "body", "parameters": parameters}],
            }
        if not what.options:
            return "text", {"body": what.text}
        options = [each.model_dump(exclude_defaults=True) for each in what.options]
        action = (
            {"button": what.menu, "sections": [{"rows": options}]}
            if what.menu
            else {"buttons": [{"type": "reply", "reply": each} for each in options]}
        )
        kind = "list" if what.menu else "button"
        return "interactive", {"type": kind, "body": {"text": what.text}, "action": action}


def _read(response: httpx.Response) -> _Answer:
    try:
        return _Answer.model_validate_json(response.content)
    except ValidationError:
        return _Answer()
