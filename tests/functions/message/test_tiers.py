"""The desk keeps answering when something is down."""

import asyncio
import itertools

import pytest

from shared.services import Services
from shared.status import ai_status
from tests.stand_ins.gemini import HANG, Act, says

pytestmark = pytest.mark.usefixtures("gemini", "articles")

SMALL, LARGE = "gemini-3.5-flash-lite", "gemini-helium"
DOWN = Act(status=429)


@pytest.fixture
def ask(paid, limits, services):
    """Asks a question that is in no cache, as if on an instance that has only just started."""
    limits(paid_per_day=1000, requests_per_minute=1000)
    numbers = itertools.count()

    async def ask():
        services.ai_health.clear()
        conversation = await paid.start()
        reply = await paid.ask(
            f"How much is annual membership? ({next(numbers)})", conversation_id=conversation
        )
        assert "₹500" in reply["content"]
        assert reply["sources"][0]["id"] == "fees"
        return reply["tier"]

    return ask


@pytest.mark.parametrize(
    "fault", [Act(status=500), DOWN, Act(status=403), Act(garbage=True), Act(finish=None)]
)
async def test_one_failure_rests_gemini_for_thirty_seconds(gemini, ask, clock, fault):
    gemini.usually = fault
    assert await ask() == 2
    gemini.reset()
    clock.advance(seconds=25)
    assert (await ask(), gemini.generations) == (2, [])
    clock.advance(seconds=6)
    assert await ask() == 1


async def test_a_quick_transient_error_is_retried_once(gemini, ask):
    gemini.script, gemini.embedding_script = [Act(status=503)], [Act(status=503)]
    assert (await ask(), await ask()) == (1, 1)


async def test_cooldowns_grow_and_any_success_resets_them(gemini, services, ask, clock):
    gemini.usually = DOWN
    seen = []
    for _ in range(10):
        tier = await ask()
        until = (await ai_status(services)).generation.cooldown_until
        seen.append((tier, round((until - clock()).total_seconds() / 30) * 30))
        clock.advance(seconds=61)
    assert seen == [(2, 30)] * 2 + [(2, 300)] * 7 + [(3, 900)]
    gemini.usually = Act()
    assert (await ask(), await ask()) == (1, 1)
    assert (await ai_status(services)).generation.failures == 0


async def test_parallel_requests_count_as_one_failure_and_send_one_probe(gemini, services, ask, clock):
    gemini.usually = Act(status=429, delay=0.3)
    for failures in (1, 2, 3):
        await asyncio.gather(*(ask() for _ in range(4)))
        assert (await ai_status(services)).generation.failures == failures
        clock.advance(seconds=61)
    gemini.generations.clear()
    await asyncio.gather(*(ask() for _ in range(4)))
    assert len(gemini.generations) == 1


@pytest.mark.settings(AI_DEADLINE_SEC="0.5")
async def test_a_hang_ends_in_a_quote(gemini, ask):
    gemini.usually = gemini.embedding_usually = HANG
    assert await ask() == 2


@pytest.mark.settings(AI_DEADLINE_SEC="1.5")
async def test_a_reply_that_streams_steadily_may_pass_the_deadline(gemini, ask):
    gemini.script = [says("It is ₹500 a year.")]
    gemini.script[0].piece, gemini.script[0].pause = 12, 0.2
    assert await ask() == 1


async def test_embedding_fails_and_recovers_on_its_own(gemini, services, ask, clock):
    gemini.embeddings.clear()
    gemini.embedding_usually = DOWN
    assert await ask() == 1
    status = await ai_status(services)
    assert (status.embedding.failures, status.generation.failures, status.status) == (1, 0, "degraded")
    gemini.embedding_usually = Act()
    clock.advance(seconds=31)
    await ask()
    assert (await ai_status(services)).embedding.failures == 0


async def test_a_retired_model_is_named_not_retried_and_the_other_used(gemini, client, ask):
    gemini.models.remove(SMALL)
    assert (await ask(), await ask()) == (1, 1)
    assert [call.model for call in gemini.generations] == [SMALL, LARGE, LARGE]
    assert (await client.get("/health")).json()["retired_models"] == [SMALL]


async def test_with_every_model_retired_members_get_keyword_answers(gemini, client, ask):
    gemini.models.clear()
    assert await ask() == 2
    assert len((await client.get("/health")).json()["retired_models"]) == 3


@pytest.mark.parametrize("fault", [Act(blocked=True), Act(status=400), Act(finish="RECITATION")])
async def test_a_fault_of_one_request_is_no_outage(gemini, ask, fault):
    gemini.script = [fault]
    assert (await ask(), await ask()) == (2, 1)


@pytest.mark.parametrize("tier", [2, 3])
async def test_a_lower_tier_can_be_forced(gemini, services, ask, tier):
    services.settings = services.settings.model_copy(update={"ai_tier_mode": f"tier{tier}_only"})
    gemini.reset()
    assert await ask() == tier
    assert gemini.generations == gemini.embeddings == []


@pytest.mark.settings(AI_TIER_MODE="tier1_only")
async def test_forcing_tier_one_ignores_the_cooldown(gemini, ask):
    gemini.script = [DOWN]
    assert (await ask(), await ask()) == (2, 1)


async def test_past_the_token_ceiling_the_desk_quotes_until_midnight(ask, limits, clock):
    limits(tokens_per_day=10)
    assert (await ask(), await ask()) == (1, 2)
    clock.advance(days=1)
    assert await ask() == 1


async def test_with_redis_down_an_instance_keeps_its_own_cooldown(gemini, paid, outage):
    gemini.script = [DOWN]
    with outage("redis"):
        assert [(await paid.ask("How much is membership?"))["tier"] for _ in range(2)] == [2, 2]
    assert len(gemini.generations) == 1


async def test_with_postgres_down_the_turn_is_neither_saved_nor_charged(client, paid, outage):
    await paid.ask("How much is membership?")
    with outage("db"):
        reply = await paid.ask("When is the office open?")
        health = await client.get("/health")
        assert (await paid.get("/chat/conversations")).status_code == 503
    assert (reply["tier"], reply["saved"], reply["remaining_messages"]) == (3, False, 29)
    assert "was not saved" in reply["content"]
    assert "office@bma.example.org" in reply["content"]
    assert (health.status_code, health.json()["status"]) == (503, "down")
    assert (await paid.used(), len(await paid.messages())) == (1, 2)


async def test_dropped_idle_connections_reconnect_unnoticed(services, ask):
    await asyncio.gather(ask(), ask())
    other = Services(services.settings)
    await other.db.run(
        """select pg_terminate_backend(pid, 5000) from pg_stat_activity
           where datname = current_database() and pid <> pg_backend_pid()"""
    )
    await other.close()
    assert await ask() == 1


async def test_health_is_public_and_holds_no_secret(client, admin, cron, environment):
    assert (await client.get("/health")).json() == {
        "status": "ok",
        "tier": 1,
        "database": True,
        "redis": True,
        "retired_models": [],
    }
    await cron("backfill")
    status = await admin.get("/admin/ai-status")
    assert [run["name"] for run in status.json()["crons"]] == ["backfill"]
    assert not any(value in status.text for value in environment.values())
