"""The web server: every function and the crons, with the demo sign-in or else the nightly backups."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import httpx
import uvicorn
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from infra.crons import CRONS, EVERY_MINUTES
from infra.local import demo, nightly, phone
from infra.local.folder import DataFolder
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


def own_address(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


async def serve(services: Services, listener: socket.socket, folder: DataFolder) -> None:
    """Answer, and do the scheduled work, until a signal says to stop."""
    site = Site(services)
    jobs = [asyncio.create_task(_run_crons(site))]
    if folder.is_public:
        jobs.append(asyncio.create_task(nightly.keep_taking(services, folder.backups)))
        app = behind_proxy(site)
    else:
        app = phone.around(demo.around(site, services), services, own_address(listener))
    try:
        await answer(app, listener)
    finally:
        for job in jobs:
            job.cancel()


async def answer(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        # Longer than a proxy keeps an idle connection, or it would send requests down closing ones.
        timeout_keep_alive=150,
        timeout_graceful_shutdown=3,
    )
    await uvicorn.Server(config).serve([listener])


def behind_proxy(site: Site) -> ASGIApp:
    """Some proxies add a line of their own after the caller's X-Forwarded-For. Only the last is theirs."""
    name = site.services.settings.helpdesk_address_header

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        headers = MutableHeaders(scope=scope)
        if lines := headers.getlist(name):
            headers[name] = lines[-1]
        await site(scope, receive, send)

    return app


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
    for tick in count():
        try:  # The desk's files may have changed before this start, so the first run looks at everything.
            await client.get(cron.full_path, params={"if_due": tick > 0})
        except Exception as error:  # One job's fault must not end the schedule.
            log.failure("cron_failed", error, function=cron.function)
        await asyncio.sleep(EVERY_MINUTES * 60)
