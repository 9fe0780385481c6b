"""Meta's part in the demo: it posts the phone's messages to the real webhook, and takes the desk's.

Like a phone's own, the chats are not the desk's data. They last as long as the process.
"""

import hmac
import json
from collections import defaultdict
from typing import Any
from uuid import uuid4

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from shared.http.routes import PREFIX
from shared.services import Services

Message = dict[str, Any]


class Network:
    def __init__(self, site: ASGIApp, services: Services) -> None:
        self._site, self._services = site, services
        self._chats: dict[str, list[Message]] = defaultdict(list)
        self._unread: dict[str, list[Message]] = defaultdict(list)
        self._media: dict[str, tuple[bytes, str]] = {}
        self.routes = [
            Route("/{phone}/messages", self._take, methods=["POST"]),
            Route("/{id}", self._describe),
            Route("/{id}/file", self._download),
        ]

    def hold(self, data: bytes, media_type: str) -> str:
        self._media[id := uuid4().hex] = data, media_type
        return id

    async def deliver(self, number: str, kind: str, content: object) -> int:
        """Give the desk a message from the phone, and return the webhook's status."""
        message = {**self._stamp(), "from": number, "type": kind, kind: content}
        self._chats[number].append(message)
        return await self._call_webhook(contacts=[{"wa_id": number}], messages=[message])

    async def read(self, number: str) -> list[Message]:
        """The chat, now that the phone shows it."""
        if unread := self._unread.pop(number, None):
            report = {"status": "read", "recipient_id": number, "timestamp": self._stamp()["timestamp"]}
            repeated = ("id", "biz_opaque_callback_data")
            await self._call_webhook(
                statuses=[report | {key: each[key] for key in repeated if key in each} for each in unread]
            )
        return self._chats[number]

    def _stamp(self) -> Message:
        return {"id": f"wamid.{uuid4().hex}", "timestamp": f"{self._services.now().timestamp():.0f}"}

    async def _call_webhook(self, **news: object) -> int:
        settings = self._services.settings
        metadata = {"phone_number_id": settings.whatsapp_phone_number_id}
        value = {"messaging_product": "whatsapp", "metadata": metadata, **news}
        entry = {"changes": [{"field": "messages", "value": value}]}
        body = json.dumps({"object": "whatsapp_business_account", "entry": [entry]}).encode()
        signature = hmac.new(settings.whatsapp_app_secret.encode(), body, "sha256").hexdigest()
        headers = {"Content-Type": "application/json", "X-Hub-Signature-256": f"sha256={signature}"}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(self._site)) as client:
            url = f"http://desk{PREFIX}/hooks/whatsapp"
            return (await client.post(url, content=body, headers=headers)).status_code

    async def _take(self, request: Request) -> Response:
        message = await request.json() | self._stamp()
        self._chats[message["to"]].append(message)
        self._unread[message["to"]].append(message)
        return JSONResponse({"messages": [{"id": message["id"]}]})

    async def _describe(self, request: Request) -> Response:
        return JSONResponse({"url": f"{request.url}/file"})

    async def _download(self, request: Request) -> Response:
        if request.path_params["id"] not in self._media:
            return Response(status_code=404)
        data, media_type = self._media[request.path_params["id"]]
        return Response(data, media_type=media_type, headers={"Content-Security-Policy": "sandbox"})
