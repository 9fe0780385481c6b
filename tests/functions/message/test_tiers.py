"""The desk keeps answering when something is down."""

import asyncio
import itertools

import pytest

from functions.admin.ai_status import ai_status
from shared.services import Services
from tests.stand_ins.gemini import HANG, Act, says

pytestmark = pytest.mark.usefixtures("gemini", "articles")

SMALL, LARGE = "gemini-3.5-flash-lite", "gemini-helium"
DOWN = Act(status=429)


def called(gemini):
    """The models that were called since the last look."""
    models = [call.model for call in gemini.generations]
    gemini.generations.clear()
    return models


@pytest.fixture
def ask(paid, limits, services):
    """Asks a question that is in no cache, as if on an instance that has only just started."""
    limits(paid_per_day=1000, requests_per_minute=1000)
    numbers = itertools.count()

    async def ask():
        services.model_health.clear()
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
async def test_one_failure_of_each_model_rests_them_for_thirty_seconds(gemini, ask, clock, fault):
    gemini.usually = fault
    assert await ask() == 2
    gemini.reset()
    clock.advance(seconds=25)
    assert (await ask(), gemini.generations) == (2, [])
    clock.advance(seconds=6)
    assert await ask() == 1


async def test_an_overloaded_model_rests_alone_while_the_other_answers(gemini, client, ask, clock):
    gemini.by_model = {SMALL: Act(status=503)}
    assert (await ask(), await ask(), called(gemini)) == (1, 1, [SMALL, LARGE, LARGE])
    health = (await client.get("/health")).json()
    assert (health["tier"], health["status"]) == (1, "degraded")
    gemini.by_model = {}
    clock.advance(seconds=31)
    assert (await ask(), called(gemini)) == (1, [SMALL])
    assert (await client.get("/health")).json()["status"] == "ok"


async def test_with_no_other_model_a_quick_transient_error_is_retried_once(gemini, ask):
    gemini.script, gemini.embedding_script = [DOWN, Act(), Act(status=503)], [Act(status=503)]
    assert (await ask(), await ask(), called(gemini)) == (1, 1, [SMALL, LARGE, LARGE, LARGE])


@pytest.mark.parametrize("seconds", [8, 100])
async def test_a_model_rests_for_as_long_as_the_service_asks(gemini, ask, clock, seconds):
    gemini.script = [Act(status=429, retry_delay=f"{seconds}s")]
    await ask()
    clock.advance(seconds=seconds - 6)
    await ask()
    clock.advance(seconds=7)
    await ask()
    assert called(gemini) == [SMALL, LARGE, LARGE, SMALL]


@pytest.mark.settings(AI_DEADLINE_SEC="2")
async def test_one_slow_reply_rests_nothing_and_two_rest_that_model(gemini, client, ask):
    gemini.script = [HANG]
    assert (await ask(), called(gemini)) == (1, [SMALL, LARGE])
    assert (await client.get("/health")).json()["status"] == "ok"
    gemini.script = [HANG]
    assert (await ask(), await ask(), called(gemini)) == (1, 1, [SMALL, LARGE, LARGE])


@pytest.mark.parametrize("fault", [Act(status=400), Act(finish="MAX_TOKENS"), Act("Not JSON.")])
async def test_a_model_that_never_gives_a_reply_is_reported_and_not_rested(
    gemini, services, client, ask, fault
):
    gemini.usually = fault
    assert await ask() == 2
    assert (await client.get("/health")).json()["status"] == "degraded"
    assert await ask() == 2
    status = await ai_status(services)
    assert (status.tier, "GEMINI_THINKING_LEVEL" in status.troubles[0].remedy) == (2, True)
    gemini.by_model = {SMALL: Act()}
    assert await ask() == 1


@pytest.mark.parametrize(("code", "words"), [(402, "no credit"), (403, "key"), (429, "used all")])
async def test_status_says_why_a_model_fails(gemini, services, ask, code, words):
    gemini.script = [Act(status=code)]
    await ask()
    status = await ai_status(services)
    assert [words in trouble.problem for trouble in status.troubles] == [True]
    assert [(model.failing, bool(model.worked_at)) for model in status.models[:2]] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize("depth", [300, 100_000])
async def test_very_deep_json_gives_way_to_a_quote_and_rests_nothing(gemini, ask, depth):
    gemini.usually = Act('{"response": ' + "[" * depth + "]" * depth + "}", piece=10**6)
    assert await ask() == 2
    gemini.usually = Act()
    assert await ask() == 1


async def test_cooldowns_grow_and_any_success_resets_them(gemini, services, ask, clock):
    services.settings = services.settings.model_copy(update={"gemini_large_model": SMALL})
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


async def test_parallel_requests_count_as_one_failure_and_send_one_probe_to_each_model(
    gemini, services, ask, clock
):
    gemini.usually = Act(status=429, delay=0.3)
    for failures in (1, 2, 3):
        await asyncio.gather(*(ask() for _ in range(4)))
        assert (await ai_status(services)).generation.failures == failures
        clock.advance(seconds=61)
    gemini.generations.clear()
    await asyncio.gather(*(ask() for _ in range(4)))
    assert sorted(called(gemini)) == [SMALL, LARGE]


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
    gemini.script = [fault] * (2 if fault.status == 400 else 1)
    assert (await ask(), await ask()) == (2, 1)


@pytest.mark.parametrize("tier", [2, 3])
async def test_a_lower_tier_can_be_forced(gemini, services, ask, tier):
    services.settings = services.settings.model_copy(update={"ai_tier_mode": f"tier{tier}_only"})
    gemini.reset()
    assert await ask() == tier
    assert gemini.generations == gemini.embeddings == []


@pytest.mark.settings(AI_TIER_MODE="tier1_only")
async def test_forcing_tier_one_ignores_the_cooldown(gemini, ask):
    gemini.script = [DOWN, DOWN]
    assert (await ask(), await ask()) == (2, 1)


async def test_past_the_token_ceiling_the_desk_quotes_until_midnight(ask, limits, clock):
    limits(tokens_per_day=10)
    assert (await ask(), await ask()) == (1, 2)
    clock.advance(days=1)
    assert await ask() == 1


async def test_with_redis_down_an_instance_keeps_its_own_cooldown(gemini, paid, outage):
    gemini.script = [DOWN, DOWN]
    with outage("redis"):
        assert [(await paid.ask("How much is membership?"))["tier"] for _ in range(2)] == [2, 2]
    assert called(gemini) == [SMALL, LARGE]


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
    # A plain number, such as a deadline, can also be part of a time.
    assert not any(value in status.text for value in environment.values() if not value.isdecimal())
