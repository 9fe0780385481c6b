"""Drives a desk through its API, as members and staff do."""

import asyncio
import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import httpx
import jwt

JWT_SECRET = "a-secret-for-tests-that-is-long-enough"
ISSUER = "https://project.example.org/auth/v1"
CRON_SECRET = "cron-secret"


class Clock:
    """Runs with real time, from wherever a test puts it."""

    def __init__(self):
        self.offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.offset

    def advance(self, **amount):
        self.offset += timedelta(**amount)

    def set(self, moment):
        self.offset = datetime.fromisoformat(moment) - datetime.now(UTC)


def token(id, key=JWT_SECRET, algorithm="HS256", headers=None, **claims):
    """A Supabase access token. A claim given as None is left out."""
    claims = {"iss": ISSUER, "aud": "authenticated", "sub": str(id), "exp": time.time() + 3600, **claims}
    return jwt.encode(
        {name: value for name, value in claims.items() if value is not None}, key, algorithm, headers
    )


def change_limits(services, **values):
    limits = services.desk.limits.model_copy(update=values)
    services.desk = services.desk.model_copy(update={"limits": limits})


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():  # noqa: ASYNC110 - the stand-in runs in another thread
            await asyncio.sleep(0.01)


def events(text):
    """The (name, data) pairs of an event stream."""
    blocks = [
        dict(line.split(": ", 1) for line in block.splitlines()) for block in text.split("\n\n") if block
    ]
    return [(block["event"], json.loads(block["data"])) for block in blocks]


@dataclass
class Person:
    client: httpx.AsyncClient
    id: UUID
    token: str
    conversation: str | None = None

    async def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return await self.client.request(method, path, headers=headers, **options)

    async def get(self, path, **params):
        return await self.request("GET", path, params=params or None)

    async def post(self, path, body=None, **options):
        return await self.request("POST", path, json=body, **options)

    async def start(self, language=None):
        response = await self.post("/chat/start", {"language": language})
        assert response.status_code == 200, response.text
        self.conversation = response.json()["conversation_id"]
        return self.conversation

    async def send(self, message, key=None, stream=False, **fields):
        """The response to a message, in the current conversation or a new one."""
        headers = {"Idempotency-Key": key or str(uuid4())} | (
            {"Accept": "text/event-stream"} if stream else {}
        )
        body = {"conversation_id": self.conversation or await self.start(), "message": message, **fields}
        return await self.post("/chat/message", body, headers=headers)

    async def ask(self, message, **options):
        """The reply to a message that is expected to get one."""
        response = await self.send(message, **options)
        assert response.status_code == 200, response.text
        return response.json()

    async def messages(self):
        return (await self.get(f"/chat/conversations/{self.conversation}")).json()["messages"]

    async def used(self):
        return (await self.get("/chat/rate-limit")).json()["used"]
