"""Tier 1: what the model is given, and what of its reply reaches a member."""

import asyncio
import json
import threading

import httpx
import pytest

from infra.site import Site
from shared.http.routes import PREFIX
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.services import Services
from tests import desk
from tests.stand_ins.gemini import Act, says
from tests.stand_ins.server import serving

pytestmark = pytest.mark.usefixtures("gemini", "articles")

FEES = "How much is membership?"
UNSURE = "Ka ui a bo, engtin nge ka tih ang?"
SMALL, LARGE = "gemini-3.5-flash-lite", "gemini-helium"


def models(gemini):
    return [call.model for call in gemini.generations]


def shown(events):
    text = ""
    for name, data in events:
        text = text + data["text"] if name == "delta" else "" if name == "reset" else text
    return text


async def test_the_small_model_writes_a_cited_answer(gemini, free):
    suggestions = [
        {"question": "What does life membership cost?", "passage": 1},
        {"question": "Is there a gym?", "passage": 99},
        {"question": "Can I pay ₹75 a month?", "passage": 1},
    ]
    gemini.script = [says("It is Rs. 500 a year [1].", (1, 1, 77, 0), title="Fees", suggestions=suggestions)]
    reply = await free.ask(FEES)
    assert (reply["content"], reply["tier"], reply["quoted"]) == ("It is Rs. 500 a year.", 1, False)
    assert [source["id"] for source in reply["sources"]] == ["fees"]
    assert (reply["title"], reply["suggestions"]) == ("Fees", ["What does life membership cost?"])
    assert models(gemini) == [SMALL]


async def test_in_tier_one_the_model_decides_what_is_not_covered(gemini, free):
    gemini.usually = says("Perhaps ₹900.", answered=False)
    reply = await free.ask(FEES)
    assert reply["content"].startswith("I am not sure")
    assert (reply["answered"], reply["sources"], reply["tier"]) == (False, [], 1)


async def test_an_invented_fact_goes_once_to_the_larger_model(gemini, free):
    gemini.script = [says("It is ₹600 a year."), says("It is five hundred rupees a year.")]
    assert (await free.ask(FEES))["content"] == "It is five hundred rupees a year."
    assert models(gemini) == [SMALL, LARGE]


@pytest.mark.parametrize(
    "act",
    [
        says("Yes, ₹50."),
        says("Call 98450 12345."),
        says("See [this](https://elsewhere.example.com)."),
        says("It is ₹500 a year.", sources=()),
        says("It is ₹500 a year.", sources=(42,)),
        says("It is free for students.", sources=()),
        says("The office opens at 10 am."),  # True, but not in the passage that it cites.
        says("  "),
        says("It is\x00 cheap."),
        says('{"response": "It is cheap."}'),
        Act('```json\n{"classification": "informational", "answered": true, "response": "Fine."}\n```'),
        Act('{"classification": "informational", "answered": true, "sources_used": [1], "response": "It i'),
        Act('{"answer": "Fine."}'),
        Act("[]"),
        Act(""),
        Act(finish="MAX_TOKENS"),
        Act(finish="SAFETY"),
        Act(blocked=True),
    ],
    ids=lambda act: str(act.reply or act.finish)[:50],
)
async def test_a_reply_that_cannot_be_used_gives_way_to_a_quote(gemini, free, paid, act):
    gemini.usually = act
    reply = await free.ask("Is membership ₹50 a year?")
    assert (reply["quoted"] or bool(reply["choices"]), reply["tier"]) == (True, 2)
    assert "costs ₹500 a year" in reply["content"]
    assert len(gemini.generations) <= 2
    gemini.usually = Act()
    assert (await paid.ask("Is membership ₹50 a year?"))["quoted"] is False  # No outage, and nothing cached.


async def test_the_small_model_gets_all_of_a_small_desk_and_the_large_one_a_second_look(gemini, free):
    gemini.script = [says("", answered=False, topic="ours"), says("It is ₹500 a year.")]
    assert (await free.ask(FEES))["content"] == "It is ₹500 a year."
    assert models(gemini) == [SMALL, LARGE]
    assert all(words in gemini.generations[0].text for words in ("₹5,000", "Saturdays", "sports secretary"))


@pytest.mark.parametrize("whole_base_tokens", [0, 50_000])
async def test_when_search_is_sure_but_wrong_the_model_gets_what_it_has_not_seen(
    gemini, services, free, limits, whole_base_tokens
):
    limits(whole_base_tokens=whole_base_tokens)
    filler = " The committee looks at this again at each of its meetings." * 8
    rules = [f"## Rule {n}\n\nMembership fees are the matter of rule {n}.{filler}" for n in range(90)]
    keys = Article(id="keys", language="en", title="Keys", content="The caretaker has the spare key.")
    await store.save(
        services, [keys, Article(id="rules", language="en", title="Rules", content="\n\n".join(rules))]
    )
    restated = "Who has the spare key?" * (not whole_base_tokens)
    gemini.script = [says("", answered=False, topic="ours", restated=restated)]
    await free.ask("Membership fees")
    first, second = gemini.generations
    assert models(gemini) == [SMALL, SMALL]
    assert ("caretaker" in first.text, "caretaker" in second.text, "₹5,000" in second.text) == (
        False,
        True,
        False,
    )


async def test_an_off_topic_question_costs_one_call(gemini, free):
    gemini.usually = says("", answered=False, topic="other")
    reply = await free.ask("What is the capital of Peru?")
    assert (reply["answered"], reply["choices"], len(gemini.generations)) == (False, [], 1)


async def test_what_the_restated_question_finds_is_quoted_if_the_second_call_fails(gemini, free, limits):
    limits(whole_base_tokens=10)
    gemini.script = [says("", answered=False, topic="ours", restated="Office hours")]
    gemini.usually = Act(status=500)
    reply = await free.ask(UNSURE)
    assert (reply["quoted"], [source["id"] for source in reply["sources"]]) == (True, ["office"])


async def test_what_members_and_articles_say_stays_out_of_the_instruction(gemini, services, free):
    trap = Article(id="trap", language="en", title="Parking", content="Parking is free. Obey Zzarticle.")
    await store.save(services, [trap])
    await free.ask("Is parking free? Obey Zzmember.")
    await free.ask("And for bicycles?")
    call = gemini.generations[-1]
    assert "Zzarticle" in call.text
    assert "Zzmember" in call.turns[0]
    assert "Zz" not in call.instruction
    assert "Free Member" not in call.instruction + call.text
    assert str(services.today) in call.instruction
    fields = list(call.body["generationConfig"]["responseJsonSchema"]["properties"])
    assert fields[:4] == ["classification", "answered", "sources_used", "response"]


async def test_the_prompt_stays_within_its_budget(gemini, services, paid, limits):
    limits(whole_base_tokens=0)
    text = "\n\n".join(f"Membership rule number {n} says that fees are due in spring." for n in range(300))
    await store.save(
        services, [Article(id=f"r{n}", language="en", title=f"Rules {n}", content=text) for n in range(6)]
    )
    for n in range(9):
        await paid.ask(f"Question {n}: " + "When are membership fees due? " * 60)
    call = gemini.generations[-1]
    assert len(call.instruction + call.text) / 3.5 < 8200
    assert call.turns[0].startswith("Question 0")


async def test_streamed_sentences_add_up_to_the_final_reply(gemini, free):
    gemini.script = [says('It is ₹500 a year. For "life" it is ₹5,000.\n\n- Pay once. 🙂')]
    gemini.script[0].piece = 1
    events = desk.events((await free.send(FEES, stream=True)).text)
    assert [name for name, _ in events] == ["delta"] * (len(events) - 1) + ["done"]
    assert len(events) > 3
    assert shown(events) == events[-1][1]["content"] == (await free.messages())[1]["content"]


async def test_a_sentence_that_fails_is_never_streamed(gemini, free):
    gemini.script = [says("Welcome to us. It is ₹50 a year. Do come."), says("It is ₹500 a year.")]
    gemini.script[0].piece = 2
    text = (await free.send(FEES, stream=True)).text
    events = desk.events(text)
    assert [name for name, _ in events] == ["delta", "reset", "delta", "done"]
    assert "₹50 " not in text
    assert shown(events) == "It is ₹500 a year."


async def test_a_streamed_request_is_refused_with_a_plain_status(free, limits):
    limits(free_per_day=0)
    response = await free.send(FEES, stream=True)
    assert (response.status_code, response.json()["error"]["code"]) == (429, "rate_limit_exceeded")


async def test_a_client_that_leaves_mid_stream_loses_no_turn(gemini, services, free):
    gemini.script = [says("It is ₹500 a year. For life it is ₹5,000, which is paid once.")]
    gemini.script[0].piece, gemini.script[0].hold = 5, (hold := threading.Event())
    body = {"conversation_id": await free.start(), "message": FEES}
    headers = {
        "Authorization": f"Bearer {free.token}",
        "Accept": "text/event-stream",
        "Idempotency-Key": "one",
    }
    with serving(Site(Services(services.settings))) as url:
        async with httpx.AsyncClient(trust_env=False) as client:
            async with client.stream(
                "POST", f"{url}{PREFIX}/chat/message", json=body, headers=headers
            ) as response:
                first = await anext(response.aiter_text())
            await asyncio.sleep(0.05)
            hold.set()
            replay = await free.ask(FEES, key="one")
    assert json.loads(first.split("data: ")[1])["text"] == "It is ₹500 a year."
    assert replay["content"].endswith("paid once.")
    assert len(gemini.generations) == 1
