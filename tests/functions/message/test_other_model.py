"""An OpenAI-compatible model, alone or behind Gemini."""

import asyncio
import json
import math
import random

import httpx
import pytest

from infra.cli import main
from infra.doctor import services as doctor
from shared.ai import health, prices
from shared.ai.embedder import DIMENSIONS, fitted
from shared.ai.failures import AIFailure
from shared.ai.fallback import whole
from shared.ai.prompt import Prompt
from shared.core.errors import Invalid
from shared.core.settings import Settings
from shared.knowledge import store, vectors
from shared.knowledge.article import Article
from tests.stand_ins import openai
from tests.stand_ins.gemini import Act, says
from tests.stand_ins.server import serving

FEES = "How much is membership?"
ANSWER = "It is ₹500 a year."
PROMPT = Prompt("Greet.", [("user", "Hello")], {"type": "object", "properties": {"a": {"type": "string"}}})


@pytest.fixture
def other():
    stand_in = openai.OpenAIStandIn()
    with serving(stand_in.app) as stand_in.url:
        yield stand_in


@pytest.fixture
def environment(environment, other):
    return openai.settings(other.url) | environment


async def write(services, prompt=PROMPT, tokens=None):
    generator = services.generators[openai.MODEL]
    return await whole(generator.write(openai.MODEL, prompt, {} if tokens is None else tokens))


@pytest.mark.settings(OPENAI_PRICE_IN="1", OPENAI_PRICE_OUT="2")
async def test_alone_it_writes_checked_answers_and_is_priced(services, articles, other, paid, admin):
    other.script = [says("It is ₹900 a year."), says(ANSWER), says("That is ₹5,000.")]
    reply = await paid.ask(FEES)
    assert (reply["content"], reply["tier"], reply["quoted"]) == (ANSWER, 1, False)
    assert (await paid.ask("And life membership?"))["content"] == "That is ₹5,000."
    assert prices.cost(services.settings, openai.MODEL, 10**6, 10**6) == 3
    (used,) = (await admin.get("/admin/dashboard")).json()["models"]
    assert used["tokens_in"] > 1400, "The reply that was broken off is counted too."
    assert used["cost_usd"] == pytest.approx((used["tokens_in"] + 2 * used["tokens_out"]) / 10**6)


async def test_it_writes_only_while_gemini_fails(services, gemini, articles, other, paid, admin):
    assert (await paid.ask(FEES))["tier"] == 1
    assert not other.generations
    gemini.usually = gemini.embedding_usually = Act(status=503)
    other.usually = says(ANSWER)
    for question in ("What does membership cost?", "What is the annual fee?"):
        reply = await paid.ask(question)
        assert (reply["content"], reply["tier"]) == (ANSWER, 1)
    status = (await admin.get("/admin/ai-status")).json()
    assert (status["status"], status["tier"]) == ("degraded", 1)
    assert [(one["id"], one["role"]) for one in status["models"] if not one["failing"]] == [
        (openai.MODEL, "fallback")
    ]
    other.usually = Act(status=429, retry_delay="90s")
    assert (await paid.ask("How much is life membership?"))["quoted"]
    seen = health.known(services, openai.MODEL)
    assert seen.cooldown_until == seen.failed_at + 90


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (lambda body: "max_tokens" in body, "'max_tokens' is not supported. Use 'max_completion_tokens'."),
        (lambda body: "stream_options" in body, "Unknown parameter: stream_options"),
        (
            lambda body: body["stream"] and "response_format" in body,
            "response_format does not support streaming",
        ),
        (lambda body: "json_schema" in body["response_format"], "This model does not support `json_schema`"),
        (lambda body: "response_format" in body, "Unknown parameter: response_format"),
    ],
)
async def test_a_parameter_that_the_server_refuses_is_not_sent_again(services, other, asked, message):
    other.refuses, other.usually = lambda body: asked(body) and message, Act('{"a": "Hi"}')
    assert await write(services) == '{"a": "Hi"}'
    other.generations.clear()
    await write(services)
    (body,) = other.generations
    assert (body.get("max_tokens") or body["max_completion_tokens"]) == 1500


@pytest.mark.parametrize(
    "wrapping",
    ["```json\n%s\n```", '<think>Perhaps {"a": 1}?</think>\n%s', "Here it is: %s Anything {else}?"],
)
async def test_only_the_object_is_read(services, other, wrapping):
    other.wrapping, other.counts, tokens = wrapping, False, {}
    other.usually = Act('{"a": "One\ntwo\u2028 \\"}\\\\", "b": {}}', piece=3)
    prompt = Prompt("Greet.", [("model", "Hi"), ("user", "One"), ("user", "Two")], PROMPT.schema, [b"jpeg"])
    assert json.loads(await write(services, prompt, tokens)) == {"a": 'One\ntwo\u2028 "}\\', "b": {}}
    assert min(tokens[openai.MODEL]) > 0


async def test_each_failure_has_its_reason(services, other):
    for act, reason in [
        (Act(status=402), "credit"),
        (Act("insufficient_quota", status=429), "credit"),
        (Act(status=503), "down"),
        (Act(status=400), "refused"),
        (Act("input is too large to process", status=500), "refused"),
        (Act(garbage=True), "down"),
        (Act('{"a": "H', finish=None), "down"),
        (Act('{"a": "H', finish="ERROR"), "down"),
        (Act('{"a": "H', finish="MAX_TOKENS"), "unusable"),
        (Act("Hello"), "unusable"),
        (Act("", finish="SAFETY"), None),
    ]:
        other.usually = act
        with pytest.raises(AIFailure) as raised:
            await write(services)
        assert raised.value.reason == reason, act


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        (f'{ANSWER}", "topic": "ours", "suggestions": [{{"question": "And and and', True),
        (f"{ANSWER} But only if", False),
        ('It is ₹900 a year.", "topic": "ou', False),
    ],
)
async def test_a_whole_answer_is_kept_when_the_model_rambles_on_after_it(articles, other, paid, rest, kept):
    head = '{"classification": "informational", "answered": true, "sources_used": [1], "response": "'
    other.usually = Act(head + rest, finish="MAX_TOKENS", piece=9)
    reply = await paid.ask(FEES)
    assert (reply["content"] == ANSWER, reply["quoted"]) == (kept, not kept)


@pytest.mark.settings(OPENAI_CONTEXT_TOKENS="2048")
async def test_a_small_context_gets_the_best_passages_and_no_other_can_be_cited(
    services, articles, other, paid
):
    filler = "Membership of this club is discussed at length. " * 11
    clubs = [
        Article(id=f"c{n}", title=f"Club {n}", content=f"{n}. {filler}", language="en") for n in range(12)
    ]
    await store.save(services, clubs)
    other.script = [says("It is discussed.", sources=[11]), says(ANSWER)]
    assert (await paid.ask("What does annual membership cost?"))["content"] == ANSWER
    for body in other.generations:
        assert sum(len(one["content"]) for one in body["messages"]) / 3 + body["max_tokens"] < 2048 + 20


@pytest.mark.parametrize("width", [384, 3072])
@pytest.mark.settings(OPENAI_EMBEDDING_MODEL=openai.EMBEDDER, OPENAI_MODEL="")
async def test_it_embeds_at_any_width(services, other, paid, width):
    other.width = width
    texts = {"hall": "The hall costs ₹2,000 a day.", "office": "The office opens at ten."}
    await store.save(
        services, [Article(id=id, title=id, content=t, language="en") for id, t in texts.items()]
    )
    assert await vectors.backlog(services) == 0
    hall, _ = await services.embedder.embed_questions(["hall costs", ""])
    nearest = "select p.article_id from helpdesk.vectors join helpdesk.passages p on p.id = passage_id"
    assert (
        await services.db.value(f"{nearest} order by embedding <#> %s::halfvec limit 1", [str(hall)])
        == "hall"
    )
    assert "₹2,000" in (await paid.ask("What does the hall cost?"))["content"]
    assert health.known(services, openai.EMBEDDER).worked_at


@pytest.mark.parametrize("width", [64, 1024, 4096])
def test_cosines_survive_fitting(width):
    dice = random.Random(0)
    for _ in range(10):
        one = [dice.gauss(0.5, 1) for _ in range(width)]
        two = [value + dice.gauss(0, 1) for value in one]
        before = sum(a * b for a, b in zip(one, two, strict=True)) / math.hypot(*one) / math.hypot(*two)
        assert len(fitted(one)) == DIMENSIONS
        assert sum(a * b for a, b in zip(fitted(one), fitted(two), strict=True)) == pytest.approx(
            before, abs=0.05
        )


@pytest.mark.settings(OPENAI_MODEL="mistyped", OPENAI_EMBEDDING_MODEL=openai.EMBEDDER)
async def test_the_doctor_names_the_settings_to_mend(services):
    found = str([finding async for finding in doctor.models(services)])
    for words in (
        "does not offer mistyped",
        "OPENAI_BASE_URL",
        "OPENAI_PRICE_IN",
        "other-embedder makes vectors",
    ):
        assert words in found


def test_nothing_goes_to_a_server_that_was_not_chosen():
    assert not Settings.read({"OPENAI_API_KEY": "for another program"}).hosted_models
    with pytest.raises(Invalid, match="OPENAI_BASE_URL"):
        Settings.read({"OPENAI_MODEL": "llama"})


async def test_eval_tells_the_cost_first_and_scores_whole_turns(
    services, articles, other, environment, monkeypatch, tmp_path, capsys
):
    for name, value in (environment | {"OPENAI_PRICE_IN": "100", "OPENAI_PRICE_OUT": "100"}).items():
        monkeypatch.setenv(name, value)
    sheet = tmp_path / "ours.csv"
    sheet.write_text(f"question,article,needs\n{FEES},fees,₹500\nWhen is the office open?,office,Saturday\n")
    command = ["eval", str(sheet), "--written", "--embeddings=none", "--json"]
    assert await asyncio.to_thread(main, command) == 1
    assert "costs about $0.28" in capsys.readouterr().err
    assert not other.generations

    other.script = [Act(), says("It is ₹900 a year."), says(ANSWER), says("It is closed on public holidays.")]
    assert await asyncio.to_thread(main, [*command, "--yes"]) == 0
    expected = {
        "right": 0.5,
        "wrong_answers": 0.5,
        "written": 1,
        "calls": 3,
        "invented": 1,
        "invented_shown": 0,
    }
    measured = json.loads(capsys.readouterr().out)["all"]
    assert {name: measured[name] for name in expected} == expected

    monkeypatch.setattr("shared.text.facts.Evidence.unsupported", lambda self, text: [])
    other.script = [Act(), says("It is ₹900 a year.")]
    assert await asyncio.to_thread(main, [*command, "--yes"]) == 0
    assert json.loads(capsys.readouterr().out)["misses"][0]["invented"] == ["900"]
    assert await services.db.value("select count(*) from helpdesk.conversations") == 0


async def test_a_connection_that_closes_unanswered_is_opened_again(services, other, monkeypatch):
    send, drops = httpx.AsyncClient.send, [httpx.RemoteProtocolError("Server disconnected")]

    async def dropping(*arguments, **options):
        if drops:
            raise drops.pop()
        return await send(*arguments, **options)

    monkeypatch.setattr(httpx.AsyncClient, "send", dropping)
    other.usually = Act('{"a": "Hi"}')
    assert await write(services) == '{"a": "Hi"}'
