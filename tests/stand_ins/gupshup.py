"""A stand-in for Gupshup's template endpoint, with Meta's rules for parameters, and its delivery reports."""

import asyncio
import json
import re
from dataclasses import dataclass
from uuid import uuid4

from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

KEY, APP, SOURCE, TEMPLATE = "gupshup-stand-in", "DeskApp", "917000000000", "template-1"
# The template that docs/whatsapp.md asks operators to have approved.
BODY = "Help desk alert: {}. It is from {}, who wrote: {}\nOpen {} to read it and reply."


@dataclass
class Sent:
    id: str
    destination: str
    parameters: list[str]

    def report(self, event, version=2):
        """The body of the callback that says this was `enqueued`, `failed`, `sent`, `delivered` or `read`."""
        if version == 3:
            errors = [{"code": 131026, "title": "Message undeliverable"}] if event == "failed" else []
            status = {"id": "wamid.x", "gs_id": self.id, "status": event, "errors": errors}
            return {"entry": [{"changes": [{"field": "messages", "value": {"statuses": [status]}}]}]}
        why = {"code": 1002, "reason": "Number does not exist on WhatsApp"} if event == "failed" else {}
        # Once WhatsApp has the message, `id` is WhatsApp's and Gupshup's moves to `gsId`.
        ids = {"id": self.id} if event in ("enqueued", "failed") else {"id": "wamid.x", "gsId": self.id}
        payload = {**ids, "type": event, "destination": self.destination, "payload": why}
        return {"app": APP, "version": 2, "type": "message-event", "payload": payload}


def _answer(code, **body):
    return HTMLResponse(json.dumps(body), code)  # JSON, labelled as HTML, as Gupshup does.


class GupshupStandIn:
    """`script` says how to meet the next requests: an HTTP status, or "hang". `ids` are given out first."""

    def __init__(self):
        self.app = Starlette(
            routes=[
                Route(f"/wa/api/v1/{path}", self._send, methods=["POST"]) for path in ("template/msg", "msg")
            ]
        )
        self.reset()

    def reset(self):
        self.sent = []
        self.messages = []  # Those that are no template.
        self.script = []
        self.ids = []

    async def _send(self, request):
        form = await request.form()
        if request.headers.get("apikey") != KEY:
            return _answer(401, status="error", message="Authentication Failed")
        if act := self.script and self.script.pop(0):
            if act == "hang":
                await asyncio.sleep(600)
            return _answer(act, status="error", message="Refused")
        if "message" in form:
            self.messages.append(json.loads(form["message"]))
            return _answer(202, status="submitted", messageId=str(uuid4()))
        template = json.loads(form["template"])
        parameters = template["params"]
        if (
            (form["channel"], form["source"], form["src.name"]) != ("whatsapp", SOURCE, APP)
            or not form["destination"].isdigit()
            or (template["id"], len(parameters)) != (TEMPLATE, BODY.count("{}"))
            or any(not each or re.search(r"[\n\t]| {5}", each) for each in parameters)
            or len(BODY.format(*parameters)) > 1024
        ):
            return _answer(400, status="error", message="Invalid request")
        self.sent.append(Sent(self.ids.pop(0) if self.ids else str(uuid4()), form["destination"], parameters))
        return _answer(202, status="submitted", messageId=self.sent[-1].id)
