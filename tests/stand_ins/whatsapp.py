"""A stand-in for Meta's Cloud API, with its limits on a message, and a phone that writes to the webhook."""

import asyncio
import hmac
import json
import re
from dataclasses import dataclass
from uuid import uuid4

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

TOKEN, NUMBER_ID, SECRET, VERIFY = "meta-stand-in", "1055", "app-secret", "verify-token"


@dataclass
class Sent:
    id: str
    body: dict

    @property
    def text(self):
        part = self.body[self.body["type"]]
        if self.body["type"] == "template":
            return " | ".join(each["text"] for each in part["components"][0]["parameters"])
        return part["body"] if self.body["type"] == "text" else part["body"]["text"]

    @property
    def options(self):
        action = self.body.get("interactive", {}).get("action", {})
        rows = [row for section in action.get("sections", []) for row in section["rows"]]
        return rows or [each["reply"] for each in action.get("buttons", [])]

    def is_allowed(self):
        if self.body["type"] == "template":
            return len(self.text) < 900 and not re.search(r"[\n\t]| {5}", self.text)
        listed = self.body.get("interactive", {}).get("type") == "list"
        most, title, id = (10, 24, 200) if listed else (3, 20, 256)
        return (
            0 < len(self.text) <= (1024 if self.options else 4096)
            and len({each["id"] for each in self.options}) == len(self.options) <= most
            and all(0 < len(each["title"]) <= title and len(each["id"]) <= id for each in self.options)
            and all(len(each.get("description", "")) <= 72 for each in self.options)
        )


def _error(status, code):
    return JSONResponse({"error": {"message": "Refused", "code": code}}, status)


class WhatsAppStandIn:
    """`script` says how to meet the next sends: an HTTP status, one of Meta's codes, or "lose the answer"."""

    def __init__(self):
        self.app = Starlette(
            routes=[
                Route(f"/{NUMBER_ID}/messages", self._send, methods=["POST"]),
                Route("/files/{id}", self._file),
                Route("/{id}", self._media),
            ]
        )
        self.reset()

    def reset(self):
        self.sent, self.script, self.files = [], [], {}

    async def _send(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return _error(401, 190)
        sent, act = Sent(f"wamid.{uuid4().hex}", await request.json()), self.script and self.script.pop(0)
        if act and isinstance(act, int):
            return _error(act, 131000) if act < 600 else _error(400, act)
        if not sent.is_allowed():
            return _error(400, 100)
        self.sent.append(sent)
        if act:
            await asyncio.sleep(600)
        return JSONResponse({"messages": [{"id": sent.id}]})

    async def _media(self, request):
        id = request.path_params["id"]
        return JSONResponse({"url": f"{self.url}/files/{id}"}) if id in self.files else _error(400, 100)

    async def _file(self, request):
        allowed = request.headers.get("authorization") == f"Bearer {TOKEN}"
        return Response(self.files[request.path_params["id"]]) if allowed else _error(401, 190)


def envelope(**value):
    value = {"metadata": {"phone_number_id": NUMBER_ID}, **value}
    return {
        "object": "whatsapp_business_account",
        "entry": [{"changes": [{"field": "messages", "value": value}]}],
    }


class Phone:
    def __init__(self, client, stand_in, clock, number=None, user_id=None):
        self.client, self.stand_in, self.clock = client, stand_in, clock
        self.writer = {name: id for name, id in {"from": number, "from_user_id": user_id}.items() if id}

    @property
    def got(self):
        mine = self.writer.values()
        return [
            each for each in self.stand_in.sent if each.body.get("to", each.body.get("recipient")) in mine
        ]

    def message(self, text=None, ago=0, **content):
        [(kind, part)] = (content or {"text": {"body": text}}).items()
        at = str(int(self.clock().timestamp() - ago))
        return {"id": f"wamid.{uuid4().hex}", "timestamp": at, "type": kind, kind: part, **self.writer}

    async def post(self, status=200, **value):
        """What the phone is sent because of it."""
        before, body = len(self.got), json.dumps(envelope(**value)).encode()
        headers = {"X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()}
        response = await self.client.post("/hooks/whatsapp", content=body, headers=headers)
        assert response.status_code == status, response.text
        return self.got[before:]

    async def send(self, text=None, **content):
        return await self.post(messages=[self.message(text, **content)])

    async def ask(self, text=None, **content):
        [reply] = await self.send(text, **content)
        return reply

    async def tap(self, option):
        return await self.ask(interactive={"type": "list_reply", "list_reply": option})

    async def report(self, sent, status, code=None):
        report = {"id": sent.id, "status": status, "errors": [{"code": code, "title": "No"}] if code else []}
        attempt = sent.body.get("biz_opaque_callback_data", "")
        return await self.post(statuses=[report | {"biz_opaque_callback_data": attempt}])
