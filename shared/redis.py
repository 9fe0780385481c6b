"""Upstash Redis. Every caller has an answer for when it is down."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from upstash_redis.asyncio import Redis as Upstash

from shared import log
from shared.errors import RedisDown

_TIMEOUT_SECONDS = 1
_REST_SECONDS = 5
# The client's work for each command grows with the square of the connections that it has open.
_CONNECTIONS = 10


class Redis:
    def __init__(self, url: str, token: str) -> None:
        # The client's own retry sleeps for three seconds and can run a command twice.
        self._client = Upstash(url, token, rest_retries=0, allow_telemetry=False) if url else None
        self._places = asyncio.Semaphore(_CONNECTIONS)
        self._resting_until = 0.0

    async def script(self, lua: str, keys: Sequence[str], args: Sequence[str | int | float] = ()) -> Any:
        return await self.command("EVAL", lua, len(keys), *keys, *args)

    async def command(self, *words: str | int | float) -> Any:
        if self._client is None or time.monotonic() < self._resting_until:
            raise RedisDown
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS), self._places:
                return await self._client.execute(list(words))
        except Exception as error:  # The client's failures share no base class.
            if isinstance(error, TimeoutError):  # Or each step of each turn would wait for it again.
                self._resting_until = time.monotonic() + _REST_SECONDS
            log.event("redis_failed", "WARNING", error=type(error).__name__)
            raise RedisDown from error

    async def close(self) -> None:
        if self._client:
            await self._client.close()
