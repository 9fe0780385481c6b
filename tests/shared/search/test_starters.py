import pytest

from functions.ingest.importing import read
from shared.ai.local_reranker import LocalReranker
from shared.ai.minilm import MiniLM
from shared.core import desk as desks
from shared.knowledge import store
from shared.search import ranker
from tests.knowledge import article, find


@pytest.mark.parametrize("name", sorted(file.parent.name for file in desks.SEEDS.glob("*/desk.toml")))
@pytest.mark.parametrize("models", ["none", "vectors", "reranker"])
async def test_every_starter_is_answered_at_once(services, name, models):
    services.embedder = None if models == "none" else MiniLM()
    services.reranker = LocalReranker() if models == "reranker" else None
    desk = services.desk = desks.load(name)
    files = sorted((desk.folder / "articles").glob("*.md"))
    await store.save(services, [one for file in files for one in read(file.name, file.read_bytes()).articles])
    refused = [
        starter
        for language, starters in desk.starters.items()
        for starter in starters
        if not (await find(services, starter, language)).answer
    ]
    assert refused == []


@pytest.mark.parametrize(("chance", "answered"), [(0.3, True), (0.05, False)])
async def test_a_starter_is_not_given_an_unlikely_passage(services, monkeypatch, chance, answered):
    await store.save(services, [article("hall", "Members may hire the hall. Membership is checked.")])
    monkeypatch.setattr(ranker, "judge", lambda *_: ranker.Verdict(chance, 1, 1, True))
    found = await find(services, services.desk.starters["en"][0])
    assert (bool(found.answer), bool(found.choices)) == (answered, True)
