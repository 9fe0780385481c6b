import asyncio
import threading

import pytest

from functions.admin import contact_edits, erasure
from functions.admin.ai_status import ai_status
from shared.core.desk import Contact
from shared.knowledge import store
from tests.conftest import ARTICLES
from tests.desk import until
from tests.stand_ins.gemini import Act

pytestmark = pytest.mark.usefixtures("gemini", "articles")

FEES, OFFICE, FOOTBALL = "How much is membership?", "When is the office open?", "How do teams register?"


@pytest.fixture
def written_anew(gemini, paid):
    async def ask(question, language="en"):
        before = len(gemini.generations)
        await paid.start(language)
        await paid.ask(question)
        return len(gemini.generations) > before

    return ask


async def test_a_repeated_opening_question_calls_no_model_and_still_costs_one(gemini, services, free, paid):
    first = await free.ask(FEES)
    gemini.reset()
    await paid.ask("Hello")
    again = await paid.ask("how much is  membership")
    assert (again["content"], again["sources"]) == (first["content"], first["sources"])
    assert gemini.generations == gemini.embeddings == []
    assert again["rate_limit"]["used"] == 1
    assert dict((await ai_status(services)).cache) == {"hits": 1, "misses": 1, "entries": 1}


async def test_a_written_answer_is_served_through_an_outage_and_a_quote_does_not_outlast_it(
    gemini, paid, clock
):
    async def opening(question):
        await paid.start()
        reply = await paid.ask(question)
        return reply["tier"], reply["quoted"]

    await opening(FEES)
    gemini.script = [Act(status=429)] * 2
    assert await opening(OFFICE) == (2, True)
    gemini.embeddings.clear()
    assert (await opening(FEES), await opening(OFFICE), gemini.embeddings) == ((2, False), (2, True), [])
    clock.advance(seconds=31)
    assert await opening(OFFICE) == (1, False)


async def test_nothing_shaped_by_a_history_is_shared(gemini, free, written_anew):
    await free.ask(OFFICE)
    await free.ask(FEES)
    assert await written_anew(FEES)
    await free.ask(FEES)
    assert len(gemini.generations) == 4


async def test_the_key_covers_language_date_and_knowledge(services, written_anew, clock):
    assert (await written_anew(FEES), await written_anew(FEES)) == (True, False)
    assert [await written_anew("Membership fees", language) for language in ("en", "lus")] == [True, True]
    clock.advance(days=1)
    assert await written_anew(FEES)
    await store.save(services, [ARTICLES[3].model_copy(update={"title": "Football"})])
    assert await written_anew(FEES)


@pytest.mark.settings(AI_CACHE_MAX_SIZE="2")
async def test_the_least_recently_used_goes_out(services, written_anew):
    asked = [FEES, OFFICE, FEES, FOOTBALL, FEES, OFFICE]
    assert [await written_anew(question) for question in asked] == [True, True, False, True, False, True]
    keys = await services.redis.command("KEYS", "helpdesk:cache:written:*")
    assert [3500 < await services.redis.command("TTL", key) <= 3600 for key in keys] == [True, True]


async def test_an_answer_does_not_outlast_the_contacts_that_it_may_state(services, written_anew):
    await written_anew(FEES)
    await contact_edits.save(
        services, [Contact(label={"en": "Office"}, phone="080 5550 0100", emergency=True)]
    )
    assert await written_anew(FEES)


async def test_nothing_is_kept_of_a_member_who_is_erased_mid_turn(gemini, services, free):
    gemini.script = [Act(hold=(hold := threading.Event()))]
    turn = asyncio.create_task(free.send(FEES))
    await until(lambda: gemini.generations)
    await erasure.erase(services, free.id)
    hold.set()
    assert ((await turn).status_code, (await ai_status(services)).cache.entries) == (404, 0)
