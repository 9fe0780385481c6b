"""A client that takes next to none of the processor from the function that it times."""

import asyncio
import json
import re
import time
from uuid import uuid4

from infra.local.processes import LOOPBACK
from shared.http.routes import PREFIX

_KEEP_ALIVE_SECONDS = 1.5  # The framework's server hangs up after two.


class Client:
    def __init__(self, port):
        self.port = port
        self._streams, self._used = None, 0

    async def send(self, asker, text):
        body = {"conversation_id": asker.conversation, "message": text}
        return await self.request("POST", "/chat/message", asker.token, body)

    async def ask(self, asker, text):
        """The reply, which must be a written one: falling back to a quote would flatter the times."""
        reply = await self.send(asker, text)
        assert reply["content"] and reply.get("tier", 1) == 1, reply
        return reply

    async def time(self, asker, text):
        began = time.perf_counter()
        await self.ask(asker, text)
        return time.perf_counter() - began

    async def request(self, method, path, token, body=None, prefix=PREFIX):
        if time.monotonic() - self._used > _KEEP_ALIVE_SECONDS:
            self._streams = await self._connect()
        reader, writer = self._streams
        data = json.dumps(body).encode() if body is not None else b""
        writer.write(
            f"{method} {prefix}{path} HTTP/1.1\r\nHost: desk\r\nAuthorization: Bearer {token}\r\n"
            f"Idempotency-Key: {uuid4()}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(data)}\r\n\r\n".encode()
            + data
        )
        head = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: (\d+)", head)
        reply = await reader.readexactly(int(length[1])) if length else b"null"
        self._used = time.monotonic()
        assert head.split()[1] in (b"200", b"204"), (path, reply)
        return json.loads(reply) if b"application/json" in head else None

    async def _connect(self):
        async with asyncio.timeout(60):
            while True:
                try:
                    return await asyncio.open_connection(LOOPBACK, self.port)
                except ConnectionRefusedError:  # Still starting.
                    await asyncio.sleep(0.004)


def percentile(values, percent):
    return sorted(values)[min(len(values) - 1, len(values) * percent // 100)]
