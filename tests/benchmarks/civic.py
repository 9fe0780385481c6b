"""How long photos, letters and the map's feed take through the API.

    python -m tests.benchmarks.civic

Each figure is the median of nine requests, in process, with Postgres on the same machine.
"""

import io

from PIL import Image

from tests import desk, letters
from tests.benchmarks.timing import median_ms, on_new_desk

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
    print(f"| {name} | {await median_ms(request, before):.0f} ms |")


async def measure(services, member):
    desk.change_limits(services, requests_per_minute=1000)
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


if __name__ == "__main__":
    print("| Request | Median |\n|---|---|")
    on_new_desk(measure, name="civic")
