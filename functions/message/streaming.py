"""Server-sent events."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from shared.http.call import Call
from shared.http.function import as_problem
from shared.http.responses import error_body

Emit = Callable[[str, object], None]


def wanted(call: Call) -> bool:
    return "text/event-stream" in call.request.headers.get("accept", "")


async def respond(call: Call, work: Callable[[Emit], Awaitable[object]]) -> Response:
    """Stream the work's events, then its result as `done`. Before its first event it can still be refused."""
    events: asyncio.Queue[bytes | None] = asyncio.Queue()
    begun = asyncio.Event()

    def emit(name: str, data: object) -> None:
        events.put_nowait(b"event: %b\ndata: %b\n\n" % (name.encode(), _one_line(to_json(data))))
        begun.set()

    async def run() -> None:
        try:
            emit("done", await work(emit))
        except Exception as error:
            if not begun.is_set():
                raise
            emit("error", await error_body(call, as_problem(error)))
        finally:
            events.put_nowait(None)
            begun.set()

    task = asyncio.create_task(run())
    await begun.wait()
    if task.done():
        task.result()
    return _EventStream(events, task)


def _one_line(data: bytes) -> bytes:
    """Some clients end a line at these characters too."""
    for character in "\x85\u2028\u2029":
        data = data.replace(character.encode(), b"\\u%04x" % ord(character))
    return data


class _EventStream(Response):
    """Unlike Starlette's, it lets the work finish when the client goes, so that the turn is saved."""

    def __init__(self, events: asyncio.Queue[bytes | None], task: asyncio.Task[None]) -> None:
        # The last header stops nginx from holding the events back.
        super().__init__(
            headers={"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"},
            media_type="text/event-stream",
        )
        del self.headers["content-length"]
        self._events, self._task = events, task

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(OSError):
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            while event := await self._events.get():
                await send({"type": "http.response.body", "body": event, "more_body": True})
            await send({"type": "http.response.body", "body": b""})
        await self._task
