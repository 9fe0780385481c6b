"""The local web server: every function, the demo sign-in and the crons."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import uvicorn

from infra.crons import CRONS, EVERY_MINUTES
from infra.local import demo
from infra.local.processes import LOOPBACK
from infra.site import Site
from shared.core import log
from shared.core.errors import Invalid
from shared.http.routes import Route
from shared.services import Services


@contextmanager
def listening(port: int) -> Iterator[socket.socket]:
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=2048)
    except OSError as error:
        cause = "is already in use" if not isinstance(error, PermissionError) else "is not open to this user"
        raise Invalid(f"Port {port} {cause}. Choose another with --port.") from None
    with listener:
        # asyncio does this only for sockets that it makes itself. Without it each reply waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield listener


async def serve(services: Services, listener: socket.socket) -> None:
    """Answer until a signal says to stop."""
    site = Site(services)
    config = uvicorn.Config(
        demo.around(site, services),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=3,
    )
    crons = asyncio.create_task(_run_crons(site))
    try:
        await uvicorn.Server(config).serve([listener])
    finally:
        crons.cancel()


async def _run_crons(site: Site) -> None:
    settings = site.services.settings
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(site),
        base_url=settings.helpdesk_url,
        headers={"Authorization": f"Bearer {settings.cron_secret}"},
    ) as client:
        # Side by side, so that alerts do not wait while a website is read.
        await asyncio.gather(*(_repeat(client, cron) for cron in CRONS))


async def _repeat(client: httpx.AsyncClient, cron: Route) -> None:
    while True:
        try:
            await client.get(cron.full_path)
        except Exception as error:  # One job's fault must not end the schedule.
            log.failure("cron_failed", error, function=cron.function)
        await asyncio.sleep(EVERY_MINUTES * 60)
