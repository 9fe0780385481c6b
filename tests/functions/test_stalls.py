"""Work that grows with an article's length stays off the event loop, where every other request would wait.

It is counted in function calls, which a busy machine does not change.
"""

import sys
from contextlib import contextmanager


@contextmanager
def calls_on_the_loop():
    """Only those into the code that reads text. A profiler sees no other thread than its own."""
    calls = []

    def note(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("shared.text."):
            calls.append(frame.f_code.co_name)

    sys.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(None)


async def test_a_longer_article_gives_the_event_loop_no_more_to_read(admin):
    async def work_on(id, paragraphs):
        content = "\n\n".join(f"Seat {n} is by the aisle, and costs ₹{n}." for n in range(paragraphs))
        texts = [{"id": id, "title": "Seats", "content": content, "language": code} for code in (None, "lus")]
        lesson = {
            "article_id": id,
            "phrasings": ["Where do I sit?"],
            "leads_to": {"en": content[:500]},
            "wordings": {"en": "Seat 5 costs ₹5."},
        }
        with calls_on_the_loop() as calls:
            responses = [
                await admin.post("/ingest", {"articles": texts}),
                await admin.post("/admin/lessons", lesson),
                await admin.get(f"/admin/articles/{id}/phrasings"),
                await admin.get(f"/chat/articles/{id}"),
                await admin.get("/admin/disagreements"),
            ]
        assert [response.status_code for response in responses] == [200] * 5
        return len(calls)

    await work_on("loads-the-rules", 20)
    short = await work_on("short", 21)
    assert 0 < await work_on("long", 400) < short + 20
