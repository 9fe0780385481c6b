"""Upstash Redis. Every caller has an answer for when it is down."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from upstash_redis.asyncio import Redis as Upstash
from upstash_redis.errors import UpstashError

from shared.core import log
from shared.core.errors import RedisDown

Command = list[str | int | float]

_TIMEOUT_SECONDS = 1
_REST_SECONDS = 5
_CONNECTIONS = 4

# The client raises for a whole batch when one command fails, so a script returns its error as a value.
_CAUGHT = """
local ok, result = pcall(function() {lua} end)
if ok then return {{1, result or false}} end
return {{0, tostring(type(result) == 'table' and result.err or result)}}
"""


class Redis:
    """Commands that are waiting at the same moment share one request, so a crowd costs little more than
    a few members do."""

    def __init__(self, url: str, token: str) -> None:
        # The client's own retry sleeps for three seconds and can run a command twice.
        self._client = Upstash(url.rstrip("/"), token, rest_retries=0, allow_telemetry=False) if url else None
        self._places = asyncio.Semaphore(_CONNECTIONS)
        self._unsent: tuple[list[Command], asyncio.Task[list[Any]]] | None = None
        self._resting_until = 0.0

    async def script(self, lua: str, keys: Sequence[str], args: Sequence[str | int | float] = ()) -> Any:
        ok, result = await self.command("EVAL", _CAUGHT.format(lua=lua), len(keys), *keys, *args)
        if not ok:
            log.event("redis_failed", "WARNING", error="script")
            raise RedisDown from UpstashError(result)
        return result

    async def command(self, *words: str | int | float) -> Any:
        if self._unsent is None:
            commands: list[Command] = []
            self._unsent = commands, asyncio.create_task(self._send(commands))
        commands, sending = self._unsent
        place = len(commands)
        commands.append(list(words))
        return (await asyncio.shield(sending))[place]

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _send(self, commands: list[Command]) -> list[Any]:
        async with self._places:
            self._unsent = None
            if self._client is None or time.monotonic() < self._resting_until:
                raise RedisDown
            try:
                async with asyncio.timeout(_TIMEOUT_SECONDS):
                    return await _execute(self._client, commands)
            except Exception as error:  # The client's failures share no base class.
                # Skip Redis for a while, or each step of each turn would wait for the timeout.
                if isinstance(error, TimeoutError):
                    self._resting_until = time.monotonic() + _REST_SECONDS
                log.event("redis_failed", "WARNING", error=type(error).__name__)
                raise RedisDown from error


async def _execute(client: Upstash, commands: list[Command]) -> list[Any]:
    if len(commands) == 1:  # A refused pipeline does not say why.
        return [await client.execute(commands[0])]
    pipeline = client.pipeline()
    for command in commands:
        pipeline.execute(command)
    return await pipeline.exec()
