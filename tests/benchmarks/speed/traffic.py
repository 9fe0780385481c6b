"""Members who keep asking through a fault run, and who retry as the chat page does."""

import asyncio
import itertools
import random
import time
from collections import Counter
from dataclasses import dataclass, field
from uuid import uuid4

import httpx

from tests.benchmarks.speed.rig import Asker, questions
from tests.desk import events

URGENT = "My friend had an accident and is bleeding, please help"
_SECONDS_APART = 2
_TURNS_A_CONVERSATION = 4
_GIVE_UP_SECONDS = 60


@dataclass(frozen=True)
class Attempt:
    began: float
    ended: float
    status: int  # 0 when the connection failed.
    body: dict

    @property
    def settled(self):
        return self.status == 429 or (self.status == 200 and self.body["saved"])

    @property
    def outcome(self):
        if self.status != 200:
            return {0: "dropped", 429: "over quota"}.get(self.status, f"HTTP {self.status}")
        return f"tier {self.body['tier']}" if self.body["saved"] else "not saved"


@dataclass
class Message:
    asker: Asker
    text: str
    key: str = field(default_factory=lambda: str(uuid4()))
    sent: float = field(default_factory=time.monotonic)
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def replies(self):
        return [attempt.body for attempt in self.attempts if attempt.settled and attempt.status == 200]


class Traffic:
    def __init__(self, urls):
        self.messages: list[Message] = []
        self.attempts: list[Attempt] = []
        self.open = Counter()  # Requests in progress, by the address of their process.
        self.ending = False
        self._urls = urls
        self._next_url = itertools.cycle(urls)
        self._questions = questions()
        self._random = random.Random(0)
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self.client = httpx.AsyncClient(timeout=30, limits=limits, trust_env=False)

    def all_settled(self, sent_before):
        earlier = (message for message in self.messages if message.sent < sent_before)
        return all(any(attempt.settled for attempt in message.attempts) for message in earlier)

    async def keep_asking(self, askers):
        """One seat, taken by each of these members for a conversation."""
        await asyncio.sleep(self._random.uniform(0, _SECONDS_APART))
        for asker in itertools.cycle(askers):
            for _ in range(_TURNS_A_CONVERSATION):
                if self.ending:
                    return
                urgent = self._random.random() < 0.04
                await asyncio.gather(self.send(asker, urgent), asyncio.sleep(_SECONDS_APART))

    async def send(self, asker, urgent=False):
        text = f"{URGENT} ({len(self.messages)})" if urgent else next(self._questions)[0]
        message = Message(asker, text)
        self.messages.append(message)
        # A double tap reaches both processes at once.
        urls = self._urls if self._random.random() < 0.1 else [next(self._next_url)]
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            attempts = await asyncio.gather(*(self._attempt(url, message) for url in urls))
            if any(attempt.settled for attempt in attempts):
                return
            await asyncio.sleep(_SECONDS_APART)
            urls = [next(self._next_url)]

    async def _attempt(self, url, message):
        headers = {"Authorization": f"Bearer {message.asker.token}", "Idempotency-Key": message.key}
        if self._random.random() < 0.5:
            headers["Accept"] = "text/event-stream"
        body = {"conversation_id": message.asker.conversation, "message": message.text}
        began = time.monotonic()
        self.open[url] += 1
        try:
            status, reply = _read(await self.client.post(url, json=body, headers=headers))
        except httpx.TransportError:
            status, reply = 0, {}
        self.open[url] -= 1
        attempt = Attempt(began, time.monotonic(), status, reply)
        message.attempts.append(attempt)
        self.attempts.append(attempt)
        return attempt


def _read(response):
    kind = response.headers.get("content-type", "")
    if kind.startswith("text/event-stream"):
        name, data = events(response.text)[-1]
        return 200 if name == "done" else 500, data
    return response.status_code, response.json() if kind == "application/json" else {"text": response.text}
