"""How long photos, letters and the map's feed take through the API.

    python -m tests.benchmarks.civic

Each figure is the median of nine requests, in process, with Postgres on the same machine.
"""

import asyncio
import contextlib
import io
import statistics
import tempfile
import time
from pathlib import Path
from uuid import uuid4

import httpx
from PIL import Image

from infra.local.postgres import postgres
from infra.migrate import migrate
from infra.site import Site
from shared.routes import PREFIX
from shared.services import Services
from shared.settings import Settings
from tests import desk, letters

REPORTS = """
with made as (
    insert into helpdesk.conversations (member_id, language, created_at, updated_at)
    select %s, 'en', now(), now() from generate_series(1, %s) returning id
), written as (insert into helpdesk.letters (conversation_id, letter) select id, '{}' from made returning *)
insert into helpdesk.reports (conversation_id, summary, latitude, longitude, status, consented_at)
select conversation_id, repeat('word ', 20), random(), random(), 'approved', now() from written
"""


def photo(size, kind="JPEG"):
    """Blotches of colour, which compress about as a real photo does."""
    bands = [Image.effect_noise((size[0] // 8, size[1] // 8), 30) for _ in "RGB"]
    output = io.BytesIO()
    Image.merge("RGB", bands).resize(size).save(output, kind, quality=88)
    return output.getvalue()


async def report(name, request, before=None):
    times = []
    for _ in range(9):
        if before:
            await before()
        start = time.perf_counter()
        response = await request()
        times.append(time.perf_counter() - start)
        assert response.is_success, response.text
    print(f"| {name} | {statistics.median(times) * 1000:.0f} ms |")


async def measure(services, member):
    files = {
        "as the browser sends it (1600 × 1200 JPEG)": photo((1600, 1200)),
        "straight from a camera (4000 × 3000 JPEG)": photo((4000, 3000)),
        "a screenshot (1080 × 2400 PNG)": photo((1080, 2400), "PNG"),
    }
    for name, data in files.items():
        await report(f"Upload a photo: {name}", lambda data=data: letters.upload(member, data), member.start)

    await member.start()
    await letters.write(member, **letters.FIELDS)
    await report("Edit a letter", lambda: letters.edit(member, subject="Rubbish"))
    await report("PDF, no photos", lambda: member.get(letters.at(member, "letter/pdf")))
    for _ in range(5):
        await letters.upload(member, photo((1600, 1200)))
    await letters.edit(member, facts="word " * 800, action="word " * 800)
    await report("PDF, longest text and five photos", lambda: member.get(letters.at(member, "letter/pdf")))

    for added, total in ((50, 50), (2950, 3000)):
        await services.db.run(REPORTS, (member.id, added))
        await report(f"Feed of {total:,} reports", lambda: member.get("/map/reports"))


async def run(url):
    sign_in = {"SUPABASE_JWT_SECRET": desk.JWT_SECRET, "SUPABASE_JWT_ISSUER": desk.ISSUER}
    services = Services(Settings.read({"DATABASE_URL": url, "HELPDESK_DESK": "civic", **sign_in}))
    limits = services.desk.limits.model_copy(update={"requests_per_minute": 1000})
    services.desk = services.desk.model_copy(update={"limits": limits})
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(Site(services)), base_url=f"http://desk{PREFIX}"
    ) as client:
        id = uuid4()
        await measure(services, desk.Person(client, id, desk.token(id)))
    await services.close()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        postgres(Path(folder), "benchmark", durable=False) as url,
        contextlib.redirect_stderr(io.StringIO()),
    ):
        migrate(url)
        print("| Request | Median |\n|---|---|")
        asyncio.run(run(url))
