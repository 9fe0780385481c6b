"""How long a site of 500 pages on loopback takes to read, and to read again unchanged, without embedding.

python -m tests.benchmarks.sources
"""

import os
import random
import time

from starlette.responses import HTMLResponse

from functions.ingest.sources import catalogue, sync
from tests.benchmarks.importing import WORDS
from tests.benchmarks.timing import on_new_desk
from tests.stand_ins.server import serving
from tests.stand_ins.website import Website, page

PAGES = 500


def pages():
    chance = random.Random(0)
    paths = ["/", *(f"/topic-{n}" for n in range(1, PAGES))]

    def text():
        return "</p><p>".join(" ".join(chance.choices(WORDS, k=60)).capitalize() + "." for _ in range(8))

    return {
        path: page(f"Topic {n}", text(), *paths[:30], *paths[5 * n : 5 * n + 6])
        for n, path in enumerate(paths)
    }


async def measure(services, admin, url):
    id = await catalogue.add(services, catalogue.NewSource(url=url), trusted=True)
    version = None
    for name in ("first", "unchanged"):
        await catalogue.start(services, id)
        started = time.perf_counter()
        await sync.advance(services, 600)
        seconds = time.perf_counter() - started
        result = (await catalogue.status(services, id)).result
        assert result.created + result.unchanged == PAGES, result
        before, version = version, await services.db.all("select * from helpdesk.knowledge")
        assert before in (None, version), "The cache was cleared."
        yield f"{name} {seconds:.1f} s"


async def figures(*arguments):
    return ", ".join([figure async for figure in measure(*arguments)])


if __name__ == "__main__":
    plain = {path: HTMLResponse(html) for path, html in pages().items()}
    for name, site in {"With ETags": pages(), "Without": plain}.items():
        with serving(Website(site)) as url:
            print(f"{name}: {on_new_desk(figures, url)}; load {os.getloadavg()[0]:.1f}")
