"""Postgres, used so that it works through a transaction pooler: nothing outlives a transaction."""

import asyncio
import os
import select
import socket
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

from shared.core.errors import DatabaseDown

Row = dict[str, Any]
Connection = psycopg.AsyncConnection[Row]
Parameters = Mapping[str, Any] | Sequence[Any] | None

MAX_CONNECTIONS = 10
_CONNECT_SECONDS = 2
# Past this, a router on the way may have forgotten the connection without telling either end.
_IDLE_SECONDS = 60
PROMPT_SECONDS = 3
# After a timeout, requests queueing for a connection fail at once instead of each timing out in turn.
_REST_SECONDS = 2

_patience: ContextVar[float | None] = ContextVar("patience", default=None)


@contextmanager
def patience(seconds: float | None) -> Iterator[None]:
    """Within the block, a server that keeps a connection waiting for so long counts as down."""
    token = _patience.set(seconds)
    try:
        yield
    finally:
        _patience.reset(token)


class Database:
    """Lends connections. psycopg_pool would need background tasks, which stall between serverless
    requests, and it waits out an outage where a member should get the contacts at once."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._idle: list[tuple[Connection, float]] = []
        self._places = asyncio.Semaphore(MAX_CONNECTIONS)
        self._resting_until = 0.0

    async def all(self, sql: str, parameters: Parameters = None) -> list[Row]:
        async with self.connection() as connection:
            return await (await _execute(connection, sql, parameters)).fetchall()

    async def one(self, sql: str, parameters: Parameters = None) -> Row | None:
        rows = await self.all(sql, parameters)
        return rows[0] if rows else None

    async def value(self, sql: str, parameters: Parameters = None) -> Any:
        """The first column of the first row, or None."""
        row = await self.one(sql, parameters)
        return next(iter(row.values())) if row else None

    async def run(self, sql: str, parameters: Parameters = None) -> int:
        """Run a statement and return the number of rows it changed."""
        async with self.connection() as connection:
            return (await _execute(connection, sql, parameters)).rowcount

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection, connection.transaction():
            yield connection

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        async with self._places:
            connection = await self._take()
            try:
                with self._watched(connection):
                    yield connection
            except psycopg.OperationalError as error:
                if connection.broken:
                    raise DatabaseDown from error
                raise
            finally:
                if connection.pgconn.transaction_status == TransactionStatus.IDLE:
                    self._idle.append((connection, time.monotonic()))
                else:
                    await connection.close()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop()[0].close()

    @contextmanager
    def _watched(self, connection: Connection) -> Iterator[None]:
        if (seconds := _patience.get()) is None:
            yield
            return
        timers: list[asyncio.TimerHandle] = []
        self._look_later(connection, seconds, timers)
        try:
            yield
        finally:
            timers.pop().cancel()

    def _look_later(self, connection: Connection, seconds: float, timers: list[asyncio.TimerHandle]) -> None:
        def look() -> None:
            if connection.pgconn.transaction_status != TransactionStatus.ACTIVE or _has_spoken(connection):
                self._look_later(connection, seconds, timers)  # The delay is in this process, not the server.
            else:
                self._rest()
                # Cancelling the task would have psycopg wait on that same server to confirm it.
                _cut(connection)

        timers[:] = [asyncio.get_running_loop().call_later(seconds, look)]

    def _rest(self) -> None:
        self._resting_until = time.monotonic() + _REST_SECONDS

    async def _take(self) -> Connection:
        if time.monotonic() < self._resting_until:
            raise DatabaseDown
        while self._idle:
            connection, since = self._idle.pop()
            # A server speaks on an idle connection only to close it, so this check needs no round trip.
            if time.monotonic() - since < _IDLE_SECONDS and not _has_spoken(connection):
                return connection
            await connection.close()
        if not self.url:  # libpq would fall back to whatever server is on this machine.
            raise DatabaseDown
        try:
            return await psycopg.AsyncConnection.connect(
                self.url,
                autocommit=True,
                prepare_threshold=None,
                row_factory=dict_row,
                connect_timeout=_CONNECT_SECONDS,
                tcp_user_timeout=5000,
            )
        except psycopg.OperationalError as error:
            if isinstance(error, psycopg.errors.ConnectionTimeout):
                self._rest()
            raise DatabaseDown from error


async def _execute(connection: Connection, sql: str, parameters: Parameters) -> psycopg.AsyncCursor[Row]:
    """Retry after a deadlock, which a cascading delete can cause. The aborted statement changed nothing."""
    try:
        return await connection.execute(sql, parameters)
    except psycopg.errors.DeadlockDetected:
        return await connection.execute(sql, parameters)


def _cut(connection: Connection) -> None:
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


def _has_spoken(connection: Connection) -> bool:
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
