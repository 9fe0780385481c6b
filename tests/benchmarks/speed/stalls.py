"""The heaviest requests that the desk allows, and how long each keeps every other request waiting.

    uv run python -m tests.benchmarks.speed.stalls

Each is made once at a tenth of its size, and once whole. "Processor" and "Held" are of the whole one.
"""

import asyncio
import contextlib
import io
import tracemalloc
from uuid import uuid4

from shared.knowledge import vectors
from tests import letters
from tests.benchmarks.speed.rig import rig
from tests.benchmarks.speed.routes import notices, print_table
from tests.benchmarks.speed.stopwatch import Stopwatch
from tests.benchmarks.speed.visits import call


def article(id, content, language="en"):
    return {"id": id, "title": id.title(), "content": content, "language": language}


async def measure(share):
    async with rig() as desk:
        watch = Stopwatch(desk.services)
        timed, admin = watch.calling, await watch.person(uuid4(), role="admin", plan="paid")

        def upload(*articles):
            return admin.post("/ingest", {"articles": articles})

        await admin.ask("How much is membership?")  # Loads what any first request loads.
        many = [each.model_dump(mode="json") | {"language": None} for each in notices(int(2000 * share))]
        await timed("Upload 2,000 articles", upload(*many))
        for words in (many[0]["title"].split()[0], many[0]["content"][:6], "zzz") * 2:
            await timed("Search them in the console", admin.get("/admin/articles", words=words))
        await timed("Look for disagreements", admin.get("/admin/disagreements"))
        await timed("Look again", admin.get("/admin/disagreements"))
        await timed("Ask about them", admin.ask(many[0]["title"]))
        everything = {"matching": {"total": (await call(admin, "GET /admin/articles"))["total"]}}
        await timed(
            "Make them all public", admin.post("/admin/articles", everything | {"set": {"public": True}})
        )

        await desk.services.db.run("update helpdesk.vectors set model = '', embedding = null")
        await timed("Upload a line behind their backlog", upload(article("line", "The hall seats 80.")))
        own = await vectors.passages_of(desk.services, ["line"])
        assert not await vectors.backfill(desk.services, 10, passage_ids=own), "It got no vectors."

        accents = "e" + "\u0301\u0323" * int(50_000 * share)
        await timed("Upload 200 kB of stacked accents", upload(article("accents", accents, None)))
        await timed("Try them as a question", admin.post("/admin/search", {"question": accents}))

        rows = [f"| Seat {n} | Row {n % 97} | ₹{n % 900} |" for n in range(int(55_000 * share))]
        table, path = "\n".join(["| Seat | Row | Price |", "|---|---|---|", *rows]), "/admin/articles/seats"
        sheet = "\n".join(row.strip("| ").replace(" | ", ",") for row in ["Seat,Row,Price", *rows])
        await timed(
            "Upload a sheet of 55,000 rows", admin.post("/ingest", files={"file": ("hall.csv", sheet)})
        )
        await timed("Upload it as an article", upload(article("seats", table)))
        await timed("Ask about a row", admin.ask("What is the price of seat 4321?"))
        await timed("Open it as a cited source", admin.get("/chat/articles/seats", near=rows[-9]))
        tracemalloc.start()
        await timed("The same, counting memory", admin.get("/chat/articles/seats", near=rows[-9]))
        print(
            f"Opening {len(rows):,} rows as a source takes {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        )
        tracemalloc.stop()
        await timed("Preview it", admin.post("/admin/preview", {"content": table}))
        await timed("Upload its translation", upload(article("seats", table, "lus")))
        [text, _] = (await timed("Open it in the editor", call(admin, f"GET {path}")))["texts"]
        await timed("Save an edit", call(admin, f"PUT {path}", {"texts": [text | {"content": table[:-3]}]}))
        lesson = {"article_id": "seats", "phrasings": ["Where do I sit?"], "leads_to": {"en": rows[-9]}}
        await timed("Lead a phrasing to a row", admin.post("/admin/lessons", lesson))
        await timed("List its phrasings", admin.get(f"{path}/phrasings"))
        chosen = {"question": "Where do I sit?", "leads_to": lesson["leads_to"]}
        await timed("Offer its passages", admin.post(f"{path}/passages", chosen))
        sentence = {"language": "en", "text": "Children sit in front.", "after": rows[-9]}
        await timed("Add a sentence", admin.post(f"{path}/sentences", sentence))
        wording = {"language": "en", "content": "Seat 5 costs ₹5.", "questions": ["Where do I sit?"]}
        wording["fingerprint"] = (await call(admin, f"GET {path}"))["fingerprint"]
        await timed("Approve a wording", admin.post(f"{path}/wordings", wording))
        await timed("Ask for that wording", admin.ask("Where do I sit?"))
        await timed("List its versions", admin.get(f"{path}/versions"))
        await timed("Look for disagreements with it", admin.get("/admin/disagreements"))

        logo = letters.picture("PNG", (6000, int(4000 * share)))
        await timed(
            "Upload a logo of 24 megapixels", admin.post("/admin/settings/logo", files={"file": logo})
        )
        return watch.laps


if __name__ == "__main__":
    with contextlib.redirect_stderr(io.StringIO()):
        print_table({name: asyncio.run(measure(share)) for name, share in (("A tenth", 0.1), ("Whole", 1))})
