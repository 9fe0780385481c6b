from shared.knowledge import store, vectors
from tests.knowledge import article
from tests.stand_ins.embedder import BagOfWords


async def test_an_upload_embeds_its_own_passages_and_leaves_an_earlier_backlog(services, admin):
    await store.save(services, [article(f"old-{n}", f"Notice {n}.") for n in range(5)])
    services.embedder = BagOfWords()
    sent = await admin.post("/ingest", {"articles": [{"id": "new", "title": "Keys", "content": "Ask Lal."}]})
    assert sent.is_success, sent.text
    assert "Keys Ask Lal." in services.embedder.passages
    assert await vectors.backlog(services) == 10
