"""A turn with no AI key: quoted answers, small talk, languages and bad input."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("articles")

FEES = "How much is membership?"


async def test_a_question_gets_a_quote_and_its_source(free):
    reply = await free.ask(FEES)
    assert "₹500" in reply["content"]
    assert [(source["id"], source["title"], source["category"]) for source in reply["sources"]] == [
        ("fees", "Membership fees", "membership")
    ]
    assert (reply["answered"], reply["quoted"], reply["tier"]) == (True, True, 2)
    assert (reply["classification"], reply["can_escalate"]) == ("informational", False)
    assert reply["remaining_messages"] == reply["rate_limit"]["remaining"] == 4


async def test_a_mizo_question_is_answered_from_the_mizo_text(free):
    await free.start("lus")
    reply = await free.ask("Member fee engzat nge?")
    assert "₹500 a ni" in reply["content"]
    assert (reply["language"], reply["sources"][0]["language"]) == ("lus", "lus")


async def test_a_quote_in_another_language_is_labelled(free):
    await free.start("lus")
    reply = await free.ask("Saturday office hours")
    assert reply["content"].startswith("Hei hi Sâp ṭawnga")


async def test_an_uncovered_question_gets_the_contacts_and_no_source_and_costs_one(free):
    reply = await free.ask("Which volcano erupted in Peru?")
    assert reply["content"].startswith("I don't know")
    assert "office@bma.example.org" in reply["content"]
    assert 'href="tel:112"' in reply["html"]
    assert (reply["answered"], reply["sources"], reply["rate_limit"]["used"]) == (False, [], 1)
    assert len(reply["contacts"]) == 2


@pytest.mark.parametrize(
    "message", ["Hello!", "Ka lawm e", "bye", "who are you?", ".rewards", "talk to a person"]
)
async def test_what_is_no_question_costs_nothing_and_calls_no_model(gemini, free, message):
    gemini.reset()
    reply = await free.ask(message)
    assert "don't know" not in reply["content"]
    assert (reply["sources"], reply["rate_limit"]["used"]) == ([], 0)
    assert gemini.generations == gemini.embeddings == []


async def test_asking_for_a_person_offers_the_hand_over_or_the_upgrade(free, paid):
    assert (await paid.ask("I want to talk to a human"))["can_escalate"]
    reply = await free.ask("I want to talk to a human")
    assert not reply["can_escalate"]
    assert "https://bma.example.org/membership" in reply["content"]


async def test_a_member_can_ask_for_the_other_language(free):
    assert (await free.ask("Please reply in Mizo"))["language"] == "lus"
    assert (await free.ask(FEES))["sources"][0]["language"] == "lus"
    assert (await free.ask("thanks", language="en"))["content"].startswith("You're welcome")


async def test_the_reply_follows_a_message_that_is_clearly_in_one_language(paid):
    for message, language in [
        ("Member fee engzat nge?", "lus"),
        ("office hours", "lus"),
        ("ok thank you so much", "lus"),
        ("How much is the fee, min hrilh rawh", "lus"),
        (FEES, "en"),
        ("pawisa?", "en"),
        ("Ka lawm e", "lus"),
    ]:
        assert (message, (await paid.ask(message))["language"]) == (message, language)
    assert "₹500 a year" in (await paid.ask(FEES))["content"]
    assert (await paid.ask(FEES, language="lus"))["language"] == "lus"


async def test_side_paths_keep_a_conversations_mizo(free, limits):
    await free.start("lus")
    assert (await free.ask("Peru volcano?"))["content"].startswith("Ka hre lo")
    assert "a ruak" in (await free.send(" ")).json()["error"]["message"]
    limits(free_per_day=1)
    assert "i hmang zo ta" in (await free.send("Fees?")).json()["error"]["message"]
    limits(requests_per_minute=1)
    assert "Minute khat" in (await free.send("hello")).json()["error"]["message"]


async def test_history_is_kept_as_typed_with_the_sources_that_were_shown(free):
    typed = "  <script>alert(1)</script> How much is   membership? ṭ\u0302 "
    reply = await free.ask(typed)
    question, answer = await free.messages()
    assert (question["role"], question["content"], question["html"]) == ("user", typed, None)
    assert (answer["id"], answer["content"]) == (reply["message_id"], reply["content"])
    assert answer["sources"] == reply["sources"]


@pytest.mark.parametrize(
    ("question", "title"),
    [
        (FEES, FEES),
        (
            "How much does it cost to be a member\nfor the whole of my life?",
            "How much does it cost to be a member…",
        ),
        ("x" * 100, "x" * 39 + "…"),
    ],
)
async def test_the_first_question_gives_the_title(free, question, title):
    assert (await free.ask("hello"))["title"] is None
    await free.ask(question)
    assert (await free.ask("When is the office open?"))["title"] == title


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"conversation_id": "ID", "message": ', 400, "Invalid JSON"),
        (b"[]", 400, "object"),
        (b"\xff\xfe", 400, "Invalid JSON"),
        (b'{"conversation_id": "ID", "message": 5}', 400, "message: Input should be a valid string"),
        (b'{"conversation_id": "ID"}', 400, "message: Field required"),
        (b'{"conversation_id": "ID", "message": " \\n"}', 400, "must not be empty"),
        (b'{"conversation_id": "ID", "message": "a\\u0000"}', 400, "NUL"),
        (b'{"conversation_id": "ID", "message": "a\\ud800"}', 400, "Invalid JSON"),
        (b'{"conversation_id": "ID", "message": "' + b"a" * 2001 + b'"}', 400, "2,000 characters"),
        (b'{"conversation_id": "ID", "message": "' + b"a" * 70_000 + b'"}', 413, "64 kB"),
        (b'{"conversation_id": "7", "message": "fees"}', 400, "conversation_id"),
        (b'{"conversation_id": "00000000-0000-4000-8000-000000000000", "message": "fees"}', 404, "not found"),
    ],
    ids=lambda value: str(value)[:60],
)
async def test_bad_input_names_its_cause_and_is_neither_stored_nor_charged(free, body, status, cause):
    content = body.replace(b"ID", (await free.start()).encode())
    response = await free.request("POST", "/chat/message", content=content)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]
    assert (await free.messages(), await free.used()) == ([], 0)


async def test_a_body_of_undeclared_length_is_not_read_past_the_limit(free):
    async def endless():
        while True:
            yield b" " * 10_000

    assert (await free.request("POST", "/chat/message", content=endless())).status_code == 413


async def test_logs_hold_timings_and_no_text_token_or_address(gemini, free, capsys):
    await free.start()
    capsys.readouterr()
    response = await free.send("How much is membership for Zothansanga?")
    logged = capsys.readouterr().err
    [line] = map(json.loads, logged.splitlines())
    assert line["request_id"] == response.headers["x-request-id"]
    assert line["ms"].keys() >= {"ledger", "redis", "embed", "search", "generate", "save", "total"}
    assert line["tier"] == 1
    assert sum(*line["tokens"].values()) > 0
    assert not any(secret in logged for secret in ("Zothansanga", "₹", free.token, "127.0.0.1"))


@pytest.mark.parametrize(("text", "opening"), [("", "I thuthawn hi a ruak"), ("a" * 2001, "A sei lutuk")])
async def test_a_refusal_is_in_the_language_of_the_conversation_that_it_is_about(free, text, opening):
    mizo = await free.start("lus")
    await free.start("en")
    for named in ({"conversation_id": mizo}, {"language": "lus"}):
        assert (await free.send(text, **named)).json()["error"]["message"].startswith(opening)


async def test_a_category_is_always_a_string(admin, free):
    article = {"id": "parking", "title": "Parking", "content": "Parking is free."}
    await admin.post("/ingest", {"articles": [article]})
    assert (await free.ask("Parking"))["sources"][0]["category"] == ""
