"""Real Chromium in front of a live desk, which shares `services` and the clock with the test.

Pages forbid `eval`, so wait with Playwright's `expect` rather than with `wait_for_function`.
"""

import asyncio
import json
import os
import socket
import subprocess
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import uvicorn
from playwright.async_api import async_playwright, expect

from infra.local import demo
from infra.site import Site
from tests.browser.screens import PHONE
from tests.programs import missing, system_program

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-extensions --disable-dev-shm-usage --no-proxy-server
    --disable-background-timer-throttling --disable-renderer-backgrounding --remote-debugging-port=0"""
# Each new window would load pages for its address bar and start a spare renderer, at thrice its own cost.
UNWANTED = """WebUIOmniboxPopup WebUIOmniboxAimPopup WebUIOmniboxFullPopup InitialWebUI WebUIReloadButton
    PreloadTopChromeWebUI SpareRendererForSitePerProcess"""

expect.set_options(timeout=45_000)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """The address of one browser for the whole run. Each test has its own event loop, and connects anew."""
    program = system_program("chromium", "chromium-browser", "google-chrome")
    profile = tmp_path_factory.mktemp("chromium")
    flags = [*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    flags.append(f"--disable-features={','.join(UNWANTED.split())}")
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [program, *flags, f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        announced = profile / "DevToolsActivePort"
        while not (announced.exists() and "\n" in announced.read_text()):
            assert process.poll() is None, "Chromium did not start."
            time.sleep(0.02)
        yield f"http://127.0.0.1:{announced.read_text().split()[0]}"
        process.terminate()


@pytest.fixture
async def browser(chromium):
    async with async_playwright() as playwright:
        yield await playwright.chromium.connect_over_cdp(chromium, is_local=True)


@asynccontextmanager
async def _serving(app):
    config = uvicorn.Config(app, log_level="critical", lifespan="off", ws="none", proxy_headers=False)
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await server.startup([listener])
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.servers[0].close()
            for connection in list(server.server_state.connections):
                connection.transport.abort()
            if server.server_state.tasks:
                await asyncio.wait(server.server_state.tasks, timeout=2)


@pytest.fixture
def serving():
    """`async with serving(app) as url` serves an ASGI app from the test's own event loop."""
    return _serving


@pytest.fixture
async def site(services):
    """The desk's address."""
    async with _serving(demo.around(Site(services), services)) as url:
        yield url


@pytest.fixture
async def visit(site, browser):
    """`page = await visit("/admin", admin)` opens a page on a phone of its own, signed in as that person.

    Other keywords go to `new_context`. A script error, a breach of the content policy or a request
    that leaves this machine fails the test.
    """
    contexts, faults = [], []

    def on_console(message):
        # Chromium logs every refused or failed request, which the pages are meant to cope with.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def on_request(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            faults.append(f"Outside request: {request.url}")

    async def visit(path="/", person=None, **options):
        defaults = {
            "viewport": PHONE,
            "reduced_motion": "reduce",
            "service_workers": "block",
            "base_url": site,
        }
        options = defaults | options
        context = await browser.new_context(**options)
        contexts.append(context)
        context.set_default_timeout(45_000)
        context.on("console", on_console)
        context.on("weberror", lambda error: faults.append(error.error.stack or error.error.message))
        context.on("request", on_request)
        if person:
            session = json.dumps({"kind": "demo", "token": person.token})
            await context.add_init_script(
                f"""if (location.origin === "{options["base_url"]}" && !localStorage.visited) {{
                    Object.assign(localStorage, {{visited: 1, "helpdesk.session": {json.dumps(session)}}});
                }}"""
            )
        page = await context.new_page()
        if path:
            await page.goto(path)
        return page

    yield visit
    for context in contexts:
        with suppress(Exception):
            await asyncio.wait_for(context.close(), 10)  # A page that is reloading can keep it open for ever.
    assert not faults


@pytest.fixture(scope="session")
def accessible():
    """`await accessible(page)` fails if axe finds a WCAG 2.1 AA violation, in the light or the dark theme."""
    if not AXE.exists():
        missing("axe is not installed. Run `npm install`.")
    source = AXE.read_text()

    async def check(page, frame=None):
        frame = frame or page
        if not await frame.evaluate("'axe' in window"):
            await frame.evaluate(source)
        everything = {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
        for theme, rules in (("dark", ["color-contrast", "link-in-text-block"]), ("light", everything)):
            await page.emulate_media(color_scheme=theme)
            violations = await frame.evaluate(
                """async (runOnly) => {
                    const options = {runOnly, iframes: false, preload: false, resultTypes: ["violations"]};
                    return (await axe.run(options)).violations.flatMap(
                        ({id, nodes}) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
                }""",
                rules,
            )
            assert not violations, f"In the {theme} theme: " + "\n".join(violations)

    return check
