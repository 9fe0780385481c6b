"""Upstash's REST protocol in front of a Valkey server: https://upstash.com/docs/redis/features/restapi

It runs as a process of its own, so that it takes no time from the functions that call it:
`gateway.py PORT VALKEY_PORT`, with Valkey's password, which is also the bearer token, in the environment.
"""

import asyncio
import hmac
import json
import os
import sys
from base64 import b64encode
from typing import Any

import hiredis
import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

Command = tuple[Any, ...]


class Gateway:
    def __init__(self, valkey_port: int, token: str) -> None:
        self._valkey_port = valkey_port
        self._token = token
        self._turn = asyncio.Lock()
        self._link: tuple[asyncio.StreamReader, asyncio.StreamWriter, hiredis.Reader] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, reply = await self._answer(Request(scope, receive))
        await JSONResponse(reply, status)(scope, receive, send)

    async def _answer(self, request: Request) -> tuple[int, Any]:
        offered = request.headers.get("authorization", "")
        if not hmac.compare_digest(offered.encode(), f"Bearer {self._token}".encode()):
            return 401, {"error": "WRONGPASS invalid or missing auth token"}
        path = request.scope["path"].strip("/")
        try:
            commands = _commands(path, json.loads(await request.body()))
        except ValueError:
            return 400, {"error": "ERR failed to parse command"}
        try:
            if path == "multi-exec":
                results = (await self._run([("MULTI",), *commands, ("EXEC",)]))[-1]
            else:
                results = await self._run(commands)
        except OSError:
            self._link = None
            return 503, {"error": "ERR Valkey is not running"}
        if isinstance(results, hiredis.ReplyError):
            return 400, {"error": str(results)}
        encode = request.headers.get("upstash-encoding") == "base64"
        replies = [
            {"error": str(result)} if isinstance(result, Exception) else {"result": _json(result, encode)}
            for result in results
        ]
        return (200, replies) if path else (400 if "error" in replies[0] else 200, replies[0])

    async def _run(self, commands: list[Command]) -> list[Any]:
        async with self._turn:
            greeting: list[Command] = []
            if self._link is None or self._link[0].at_eof():  # Valkey may have been started again.
                self._link = (
                    *await asyncio.open_connection("127.0.0.1", self._valkey_port),
                    hiredis.Reader(),
                )
                greeting = [("AUTH", self._token)]
            reader, writer, parser = self._link
            writer.write(b"".join(map(hiredis.pack_command, greeting + commands)))
            results: list[Any] = []
            while len(results) < len(greeting) + len(commands):
                if (result := parser.gets()) is not False:
                    results.append(result)
                elif received := await reader.read(1 << 16):
                    parser.feed(received)
                else:
                    raise ConnectionResetError
            return results[len(greeting) :]


def _commands(path: str, body: Any) -> list[Command]:
    commands = body if path else [body]
    if path not in ("", "pipeline", "multi-exec") or not isinstance(commands, list):
        raise ValueError
    for command in commands:
        if not command or not isinstance(command, list):
            raise ValueError
    return [tuple((p if isinstance(p, str) else json.dumps(p)).encode() for p in each) for each in commands]


def _json(result: Any, encode: bool) -> Any:
    if isinstance(result, list):
        return [_json(item, encode) for item in result]
    if isinstance(result, bytes):
        return b64encode(result).decode() if encode and result != b"OK" else result.decode(errors="replace")
    return result


if __name__ == "__main__":
    uvicorn.run(
        Gateway(int(sys.argv[2]), os.environ["UPSTASH_REDIS_REST_TOKEN"]),
        host="127.0.0.1",
        port=int(sys.argv[1]),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=600,
        timeout_graceful_shutdown=1,
    )
