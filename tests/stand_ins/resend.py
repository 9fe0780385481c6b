"""A stand-in that speaks Resend's wire protocol to the real SDK, idempotency keys included."""

import asyncio
import hmac
import json
import time
from base64 import b64encode
from uuid import uuid4

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

KEY = "re_stand_in"
OWNER = "owner@example.org"
_SIGNING_KEY = b"stand-in signing key"
WEBHOOK_SECRET = "whsec_" + b64encode(_SIGNING_KEY).decode()


def _error(status, name, message):
    return JSONResponse({"statusCode": status, "name": name, "message": message}, status)


TROUBLE = {
    "down": lambda: HTMLResponse("<h1>Bad gateway</h1>", 502),
    "rate": lambda: _error(429, "rate_limit_exceeded", "Too many requests."),
    "quota": lambda: _error(429, "daily_quota_exceeded", "You have reached your daily quota."),
    "unverified": lambda: _error(403, "validation_error", "The domain is not verified."),
}


class ResendStandIn:
    """`script` says how to meet the next requests: a key of TROUBLE, "hang", or "lost" (the response is)."""

    def __init__(self):
        self.app = Starlette(routes=[Route("/emails", self._send, methods=["POST"])])
        self.reset()

    def reset(self):
        self.sent = []
        self.requests = 0
        self.script = []
        self._by_key = {}

    def to(self, address):
        return [mail for mail in self.sent if address in mail["to"]]

    def event(self, name, address, email_id=None):
        """The signed request that reports on the last e-mail to an address, as arguments for httpx."""
        email_id = email_id or [id for mail, id in self._by_key.values() if address in mail["to"]][-1]
        body = json.dumps({"type": f"email.{name}", "data": {"email_id": email_id, "to": [address]}})
        id, now = uuid4().hex, str(int(time.time()))
        signature = b64encode(hmac.digest(_SIGNING_KEY, f"{id}.{now}.{body}".encode(), "sha256")).decode()
        headers = {"svix-id": id, "svix-timestamp": now, "svix-signature": f"v1,{signature}"}
        return {"content": body, "headers": headers}

    async def _send(self, request):
        self.requests += 1
        mail = await request.json()
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return _error(401, "missing_api_key", "Missing API key.")
        act = self.script.pop(0) if self.script else None
        if act == "hang":
            await asyncio.sleep(600)
        if act in TROUBLE:
            return TROUBLE[act]()
        if mail["from"] == "onboarding@resend.dev" and mail["to"] != [OWNER]:
            return _error(403, "validation_error", "You can only send testing emails to your own address.")
        if not 0 < len(mail["to"]) <= 50 or not all(address.isascii() for address in mail["to"]):
            return _error(422, "validation_error", "Invalid `to` field.")
        if "\n" in mail["subject"] or not (mail.get("text") or mail.get("html")):
            return _error(422, "validation_error", "Invalid `subject` or body.")

        key = request.headers.get("idempotency-key", str(uuid4()))
        if len(key) > 256:
            return _error(400, "invalid_idempotency_key", "The key is too long.")
        if key not in self._by_key:
            self._by_key[key] = (mail, str(uuid4()))
            self.sent.append(mail)
        first, id = self._by_key[key]
        if first != mail:
            return _error(409, "invalid_idempotent_request", "The key was used with another payload.")
        return TROUBLE["down"]() if act == "lost" else JSONResponse({"id": id})
