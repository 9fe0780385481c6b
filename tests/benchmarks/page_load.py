"""How soon the chat can be used on a slow phone: python -m tests.benchmarks.page_load URL

URL is that of a running `helpdesk serve`.
"""

import json
import shutil
import statistics
import sys

import httpx
from playwright.sync_api import sync_playwright

NETWORK = {"offline": False, "latency": 400, "downloadThroughput": 50_000, "uploadThroughput": 50_000}
CPU_SLOWDOWN = 4
RUNS = 5

_NOTE_WHEN_USABLE = """window.usable = new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector(".chips button")) resolve(performance.now());
}).observe(document, {childList: true, subtree: true}))"""


def visits(browser, url, session):
    """Milliseconds until the starters show, on a first visit and on the next."""
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        context.add_init_script(
            f"localStorage['helpdesk.session'] = {json.dumps(session)}; {_NOTE_WHEN_USABLE}"
        )
        # Throttling a page does not reach its service worker, whose requests would then cost nothing.
        context.add_init_script("delete Navigator.prototype.serviceWorker")
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", NETWORK)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
        times = []
        for _ in range(2):
            page.goto(url, wait_until="networkidle")
            times.append(page.evaluate("usable"))
            page.goto("about:blank")
        return times


def main(url):
    token = httpx.post(f"{url}/demo/sign-in", json={"kind": "paid"}).json()["token"]
    session = json.dumps({"kind": "demo", "token": token})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        runs = [visits(browser, url, session) for _ in range(RUNS)]
    for name, times in zip(("First visit", "Next visit"), zip(*runs, strict=True), strict=True):
        print(f"{name}: {statistics.median(times) / 1000:.1f} s")


if __name__ == "__main__":
    main(sys.argv[1].rstrip("/"))
