"""Times requests through the API, in process, on a desk with a throwaway database."""

import asyncio
import contextlib
import io
import statistics
import time
from uuid import uuid4

import httpx

from infra.evaluation.asking import scratch_database
from infra.site import Site
from shared.core.settings import Settings
from shared.http.routes import PREFIX
from shared.members import members
from shared.services import Services
from tests import desk

SIZES = (1000, 100_000)


def on_new_desk(measure, *arguments, name="bma"):
    """What `await measure(services, admin, *arguments)` returns."""

    async def run(url):
        sign_in = {"SUPABASE_JWT_SECRET": desk.JWT_SECRET, "SUPABASE_JWT_ISSUER": desk.ISSUER}
        services = Services(Settings.read({"DATABASE_URL": url, "HELPDESK_DESK": name, **sign_in}))
        [id] = await members.save(services, members.MemberEntry(id=uuid4(), role="admin"))
        transport = httpx.ASGITransport(Site(services))
        try:
            async with httpx.AsyncClient(transport=transport, base_url=f"http://desk{PREFIX}") as client:
                return await measure(services, desk.Person(client, id, desk.token(id)), *arguments)
        finally:
            await services.close()

    with scratch_database() as url, contextlib.redirect_stderr(io.StringIO()):
        return asyncio.run(run(url))


async def median_ms(request, before=None, *, runs=9):
    """`before` prepares each run, and is not timed."""
    times = []
    for _ in range(runs):
        if before:
            await before()
        start = time.perf_counter()
        response = await request()
        times.append(time.perf_counter() - start)
        assert response.is_success, response.text
    return statistics.median(times) * 1000


def compare_sizes(measure):
    """Prints a table of `await measure(services, admin, conversations)`: milliseconds by name."""
    columns = [on_new_desk(measure, size) for size in SIZES]
    print(f"| Request | {' | '.join(f'{size:,} conversations' for size in SIZES)} |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:,.0f} ms' for column in columns)} |")
