import asyncio
import threading
from collections import Counter

import pytest

from infra.routes import ROUTES
from shared import search
from shared.members import quota
from shared.turn import embedding, ledger
from tests.desk import until
from tests.stand_ins.gemini import HANG, Act

pytestmark = pytest.mark.usefixtures("articles")

FEES = "How much is membership?"


async def rush(member, count=20):
    await member.start()
    responses = await asyncio.gather(*(member.send(f"{FEES} {n}") for n in range(count)))
    return Counter(response.status_code for response in responses)


async def in_redis(services, member):
    return (await quota.last_known(services, member.id, guest=False)).used


async def test_of_twenty_at_once_exactly_five_are_served(services, free):
    assert await rush(free) == {200: 5, 429: 15}
    assert (await free.send(FEES)).status_code == 429
    assert (await free.used(), await in_redis(services, free), len(await free.messages())) == (5, 5, 10)


async def test_the_limit_holds_with_redis_down_and_redis_is_right_afterwards(services, free, outage):
    with outage("redis"):
        assert await rush(free, 3) == {200: 3}
    await free.ask(FEES)
    assert await in_redis(services, free) == 4
    with outage("redis"):
        assert await rush(free) == {200: 1, 429: 19}


async def test_a_flush_gives_nothing_back(services, free):
    await rush(free, 4)
    await services.redis.command("FLUSHALL")
    assert await rush(free) == {200: 1, 429: 19}
    assert await in_redis(services, free) == 5


async def test_a_refusal_has_the_quota_the_contacts_and_when_to_return(free, paid, limits):
    limits(free_per_day=0, paid_per_day=0)
    response = await free.send(FEES)
    body = response.json()
    assert "Upgrade" in body["error"]["message"]
    assert (body["rate_limit"]["remaining"], body["rate_limit"]["upgrade_available"]) == (0, True)
    assert body["contacts"][0]["phone"] == "112"
    assert 0 < int(response.headers["retry-after"]) <= 86_400
    assert "Upgrade" not in (await paid.send(FEES)).json()["error"]["message"]
    assert (await free.send("thank you")).status_code == 200


async def test_the_day_ends_at_midnight_in_the_desks_zone(free, clock, limits):
    limits(free_per_day=1)
    clock.set("2030-03-01T18:29:00Z")
    assert (await free.ask(FEES))["rate_limit"]["resets_at"] == "2030-03-02T00:00:00+05:30"
    assert (await free.send(FEES)).status_code == 429
    clock.set("2030-03-01T18:30:00Z")
    assert (await free.ask(FEES))["rate_limit"]["resets_at"] == "2030-03-03T00:00:00+05:30"


async def test_a_retry_on_the_last_unit_gets_the_same_answer(free, limits):
    limits(free_per_day=1)
    assert await free.ask(FEES, key="one") == await free.ask(FEES, key="one")
    assert (await free.used(), len(await free.messages())) == (1, 2)


async def test_a_retry_during_generation_waits_for_the_same_answer(gemini, free):
    gemini.script = [Act(hold=(hold := threading.Event()))]
    await free.start()
    first = asyncio.create_task(free.ask(FEES, key="one"))
    await until(lambda: gemini.generations)
    retry = asyncio.create_task(free.ask(FEES, key="one"))
    await asyncio.sleep(0.2)
    hold.set()
    assert await first == await retry
    assert (len(gemini.generations), await free.used(), len(await free.messages())) == (1, 1, 2)


async def crash_during_generation(gemini, member):
    gemini.script = [Act(delay=60)]
    await member.start()
    turn = asyncio.create_task(member.ask(FEES, key="one"))
    await until(lambda: gemini.generations)
    turn.cancel()
    await asyncio.wait([turn])


async def test_a_retry_finishes_the_turn_of_a_process_that_died(gemini, free, clock):
    await crash_during_generation(gemini, free)
    clock.advance(seconds=10)
    assert (await free.ask(FEES, key="one"))["rate_limit"]["used"] == 1
    assert [message["role"] for message in await free.messages()] == ["user", "assistant"]


async def test_an_abandoned_turn_is_refunded_when_its_lease_ends(gemini, free, clock, limits):
    limits(free_per_day=1)
    await crash_during_generation(gemini, free)
    assert await free.used() == 1
    clock.advance(seconds=ledger.LEASE_SECONDS)
    assert (await free.ask("When is the office open?"))["rate_limit"]["used"] == 1


async def test_a_failed_turn_is_refunded_and_its_retry_counts_once(free, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(search, "search", None)
        response = await free.send(FEES, key="one")
    assert (response.status_code, await free.used()) == (500, 0)
    assert (await free.ask(FEES, key="one"))["rate_limit"]["used"] == 1
    assert len(await free.messages()) == 2


async def test_a_key_belongs_to_one_message_of_one_member(free, paid):
    await free.ask(FEES, key="one")
    assert (await free.send("When is the office open?", key="one")).status_code == 409
    assert (await paid.ask("When is the office open?", key="one"))["sources"][0]["id"] == "office"


async def test_the_burst_limit_covers_every_member_route(free, limits):
    await free.start()
    limits(requests_per_minute=1)
    for route in ROUTES:
        if route.role in ("visitor", "asker", "member"):
            body = {"conversation_id": free.conversation, "message": FEES}
            response = await free.request(
                route.method, route.path.replace(":path", "").format_map(Counter()), json=body
            )
            assert response.status_code == 429, route
            assert response.json().keys() == {"error", "rate_limit", "contacts"}
    limits(requests_per_minute=1000)
    assert (await free.messages(), await free.used()) == ([], 0)


async def test_the_burst_limit_holds_with_redis_down(free, limits, outage, clock):
    limits(requests_per_minute=3)
    with outage("redis"):
        await free.start()
        assert [(await free.send("hello")).status_code for _ in range(3)] == [200, 200, 429]
        clock.advance(seconds=61)
        assert (await free.send("hello")).status_code == 200


async def test_of_many_retries_only_one_takes_over(gemini, free, clock):
    await crash_during_generation(gemini, free)
    clock.advance(seconds=10)
    gemini.usually = Act(delay=0.3)
    replies = await asyncio.gather(*(free.ask(FEES, key="one") for _ in range(5)))
    assert (len({reply["message_id"] for reply in replies}), len(gemini.generations)) == (1, 2)


@pytest.mark.settings(AI_DEADLINE_SEC="60")
async def test_a_retry_that_took_over_gives_the_first_attempts_reply_once_that_comes(gemini, free, clock):
    go_on = threading.Event()
    gemini.script, gemini.usually = [Act(hold=go_on)], HANG
    await free.start()
    first = asyncio.create_task(free.ask(FEES, key="one"))
    await until(lambda: gemini.generations)
    clock.advance(seconds=10)
    retry = asyncio.create_task(free.ask(FEES, key="one"))
    await until(lambda: len(gemini.generations) == 2)
    go_on.set()
    async with asyncio.timeout(15):  # Its own call would hang for twenty seconds.
        assert (await retry)["message_id"] == (await first)["message_id"]
    assert (await retry)["tier"] == 1


async def test_messages_past_the_burst_limit_stop_costing_embeddings(gemini, free, limits, monkeypatch):
    await free.start()
    limits(requests_per_minute=0)
    await free.send(FEES)
    started = []
    monkeypatch.setattr(embedding, "attempt", lambda *arguments: started.append(arguments))
    assert ((await free.send(FEES)).status_code, started) == (429, [])
