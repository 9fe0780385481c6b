"""Times requests to every function in this process, and how long each keeps other requests waiting."""

import asyncio
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from typing import NamedTuple
from uuid import UUID

import httpx

from infra.routes import ROUTES
from infra.site import Site
from shared.http import routing
from shared.http.routes import PREFIX
from shared.members import members
from tests import desk

_TICK = 0.005


class Lap(NamedTuple):
    seconds: float
    processor: float  # This process's, so without Postgres's.
    held: float  # The most processor time that went by without the event loop getting a turn.


class Stopwatch(httpx.ASGITransport):
    """Keeps `laps` by route, or by the name given to `calling`. A request that fails stops the run."""

    def __init__(self, services):
        super().__init__(Site(services))
        self.services = services
        self.laps, self._name = defaultdict(list), None
        self.client = httpx.AsyncClient(transport=self, base_url=f"http://desk{PREFIX}")

    async def person(self, id: UUID, **fields):
        await members.save(self.services, members.MemberEntry(id=id, **fields))
        return desk.Person(self.client, id, desk.token(id))

    async def calling(self, name, request):
        self._name = name
        response = await request
        self._name = None
        return response

    async def handle_async_request(self, request):
        found = routing.at_path(ROUTES, {"path": request.url.path, "raw_path": request.url.path.encode()})
        [name, *_] = [f"{route.method} {route.path}" for route, _ in found if route.method == request.method]
        async with self.timing(self._name or name):
            response = await super().handle_async_request(request)
        assert response.is_success, (name, await response.aread())
        return response

    @asynccontextmanager
    async def timing(self, name):
        began, turns = time.perf_counter(), [time.process_time()]

        async def tick():
            while True:
                turns.append(time.process_time())
                await asyncio.sleep(_TICK)

        ticking = asyncio.create_task(tick())
        yield
        turns.append(time.process_time())
        ticking.cancel()
        held = max(map(float.__sub__, turns[1:], turns))
        self.laps[name].append(Lap(time.perf_counter() - began, turns[-1] - turns[0], held))
