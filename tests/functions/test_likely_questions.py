from datetime import timedelta

import pytest

from shared.knowledge import store
from shared.search import snapshot
from tests.knowledge import article, find, ids
from tests.stand_ins.gemini import Act

CAMERAS = article("cameras", "Recordings are erased after three days.", "Security")
WRITTEN = {
    "passages": [{"passage": 1, "questions": ["How long is CCTV footage kept?", "CCTV eng chen nge?"]}]
}


@pytest.fixture
async def backfill(gemini, services, cron):
    await store.save(services, [CAMERAS])
    gemini.usually = Act(WRITTEN)

    async def run():
        return (await cron("backfill"))["result"]["given_questions"]

    return run


@pytest.mark.parametrize("kept", [3000, 1])
async def test_they_lead_to_the_passage_and_are_never_shown(backfill, gemini, services, monkeypatch, kept):
    monkeypatch.setattr(snapshot, "KEPT_PASSAGES", kept)
    assert await backfill() == 1
    assert "English, Mizo" in gemini.generations[0].instruction
    assert "CCTV" in str(gemini.embeddings[-1].body)
    await store.save(services, [article(f"other-{n}", f"Notice {n} is about parking.") for n in range(9)])
    found = await find(services, "cctv footage")
    assert ids(found)[0] == "cameras"
    assert "CCTV" not in repr(found)


async def test_only_new_passages_are_written_for_and_an_idle_run_clears_no_cache(backfill, services):
    async def version():
        return await services.db.value("select version from helpdesk.knowledge")

    await backfill()
    before = await version()
    assert (await backfill(), await version()) == (0, before)
    await store.save(
        services, [CAMERAS.model_copy(update={"content": f"{CAMERAS.content}\n\n## Keys\n\nAsk Lal."})]
    )
    assert await backfill() == 1


@pytest.mark.parametrize("act", [Act(status=503), Act("[]"), Act(blocked=True)])
async def test_a_failure_is_tried_again_later(backfill, gemini, clock, act):
    gemini.usually = act
    assert await backfill() == 0
    gemini.usually, clock.offset = Act(WRITTEN), timedelta(hours=7)
    assert await backfill() == 1


async def test_half_of_the_days_tokens_are_left_for_members(backfill, services, limits):
    limits(tokens_per_day=1000)
    await services.db.run("select helpdesk.spend_tokens(%s, 600)", [services.today])
    assert await backfill() == 0
