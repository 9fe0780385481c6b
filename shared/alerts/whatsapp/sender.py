"""What the desk sends on WhatsApp, whichever vendor carries it."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

import httpx

from shared.alerts.outcome import Fault, SendResult
from shared.core import certificates
from shared.core.models import Model

TemplateName = Literal["alert", "reply"]

# Meta's codes, and Gupshup's shorter ones.
WINDOW_CLOSED = ("131047", "1004", "1005")
PASSING = ("130429", "131056", "131000", "131016", "80007", "4", "2", "1")
FAULTS: dict[str, Fault] = {
    **dict.fromkeys(["1002", "131026"], "address"),
    **dict.fromkeys(["1004", "1005", "1006", "1007", "1008", "1012", "131050"], "opt_in"),
    **dict.fromkeys(["4003", "4005", "132000", "132001", "132015"], "sender"),
    **dict.fromkeys(["1003", "131042"], "credit"),
}
NO_ANSWER = "no answer"
"""In place of a code: the message may or may not have gone."""

_MEDIA_BYTES = 16_000_000  # WhatsApp's own limit for audio.


@dataclass(frozen=True)
class Recipient:
    number: str | None
    user_id: str | None = None


class Option(Model):
    id: str
    title: str
    description: str = ""


class Content(Model):
    """A text, with either buttons or a list that a button named `menu` opens."""

    text: str
    options: list[Option] = []
    menu: str = ""


@dataclass(frozen=True)
class Template:
    name: TemplateName
    parameters: Sequence[str]


class Sender(Protocol):
    number: str  # The desk's own, if the settings give it.
    templates: Mapping[TemplateName, str]
    webhook_secret: str

    async def send(
        self, to: Recipient, what: Content | Template, seconds: float, attempt: str = ""
    ) -> SendResult:
        """A vendor that can will repeat `attempt` in its reports."""

    async def download(self, client: httpx.AsyncClient, id: str, url: str) -> bytes | None:
        """A file that a member sent. None if it is gone or too large."""


@asynccontextmanager
async def connected(seconds: float) -> AsyncIterator[httpx.AsyncClient]:
    async with (
        httpx.AsyncClient(verify=certificates.trusted(), timeout=None) as client,
        asyncio.timeout(seconds),
    ):
        yield client


def unanswered(vendor: str, error: Exception) -> SendResult:
    code = None if isinstance(error, httpx.ConnectError) else NO_ANSWER
    return SendResult("queued", f"{vendor} did not answer.", "down", code=code)


def refused(response: httpx.Response, why: str, code: str | None = None) -> SendResult:
    if response.is_server_error or response.status_code == 429 or code in PASSING:
        return SendResult("queued", why, "down", code=code)
    fault: Fault = "key" if response.status_code in (401, 403) else FAULTS.get(code or "", "other")
    return SendResult("failed", why, fault, code=code)


async def fetch(client: httpx.AsyncClient, url: str, headers: Mapping[str, str]) -> bytes | None:
    data = bytearray()
    async with client.stream("GET", url, headers=headers) as response:
        if not response.is_success:
            return None
        async for piece in response.aiter_bytes():
            data += piece
            if len(data) > _MEDIA_BYTES:
                return None
    return bytes(data)
