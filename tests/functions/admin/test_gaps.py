import asyncio

import pytest

from functions.admin import erasure
from functions.maintain import learning
from tests.stand_ins.gemini import Act

pytestmark = pytest.mark.usefixtures("articles")

HOSTEL = ["Is there a hostel for students?", "student hostel available?"]
PASSPORT = "How do I renew my passport?"
DUES = "What are the dues?"


@pytest.fixture
def ask(person):
    """Has a new member ask one question, and returns them."""

    async def ask(question, language="en"):
        member = await person()
        await member.start(language)
        member.reply = await member.ask(question)
        return member

    return ask


async def listed(admin, state="open"):
    response = await admin.get("/admin/gaps", state=state)
    assert response.status_code == 200, response.text
    return response.json()["gaps"]


def texts(gaps):
    return [[question["text"] for question in gap["questions"]] for gap in gaps]


async def teach(admin, article_id, **fields):
    """Answers the first gap with all of its phrasings, unless told otherwise."""
    asked = (await admin.get(f"/admin/gaps/{(await listed(admin))[0]['id']}")).json()["asked"]
    lesson = {"questions": [one["id"] for one in asked], "phrasings": [one["text"] for one in asked]}
    return await admin.post("/admin/lessons", {"article_id": article_id, **lesson, **fields})


async def rate(member, **feedback):
    reply = (await member.messages())[-1]
    await member.request("PUT", f"/chat/messages/{reply['id']}/feedback", json=feedback)


async def news(member):
    return (await member.get("/chat/answers")).json()["answers"]


async def test_missed_questions_are_grouped_and_ranked_by_people(admin, ask):
    insistent = await ask(PASSPORT)
    for _ in range(3):
        await insistent.ask(PASSPORT.lower())
    for question in HOSTEL:
        await ask(question)
    gaps = await listed(admin)
    assert texts(gaps) == [HOSTEL, [PASSPORT]]
    assert [(gap["people"], gap["times"]) for gap in gaps] == [(2, 2), (1, 4)]


async def test_a_question_joins_its_gap_later_and_from_another_language(admin, ask):
    await ask("Is there a hospital for children?")
    await listed(admin)
    await ask("Naupang damdawi in a awm em?", "lus")
    assert [gap["people"] for gap in await listed(admin)] == [2]


async def test_small_talk_urgent_and_answered_messages_are_no_gaps(admin, ask):
    for message in ("Hello", "Thank you", "My friend had an accident and is unconscious"):
        await rate(await ask(message), helpful=False)
    await ask("How much is life membership?")
    assert await listed(admin) == []


async def test_a_thumbs_down_is_a_gap_until_it_is_taken_back(admin, ask):
    member = await ask("How much is life membership?")
    await rate(member, helpful=False, correction="It went up in May.")
    [gap] = await listed(admin)
    assert gap["thumbs_down"] == 1
    hints = (await admin.get(f"/admin/gaps/{gap['id']}")).json()["hints"]
    assert [hint["kind"] for hint in hints] == ["disliked", "correction"]
    assert hints[1]["content"] == "It went up in May."
    await rate(member, helpful=True)
    assert await listed(admin) == []


async def test_two_admins_looking_at_once_make_one_gap(admin, ask):
    for question in HOSTEL:
        await ask(question)
    await asyncio.gather(*(listed(admin) for _ in range(4)))
    assert texts(await listed(admin)) == [HOSTEL]


async def test_a_linked_phrasing_finds_the_article_and_the_asker_is_told(admin, ask, free):
    member = await ask(DUES)
    assert not member.reply["answered"] and await news(member) == []
    assert (await teach(admin, "fees")).json() == {"people": 1, "left_out": 0}
    assert await listed(admin) == []
    assert [gap["article_id"] for gap in await listed(admin, "answered")] == ["fees"]
    assert [source["id"] for source in (await ask(DUES)).reply["sources"]] == ["fees"]

    [told] = await news(member)
    assert (told["question"], told["title"]) == (DUES, "Membership fees")
    assert await news(free) == []
    assert (await free.request("DELETE", f"/chat/answers/{told['id']}")).status_code == 404
    await member.request("DELETE", f"/chat/answers/{told['id']}")
    assert await news(member) == []


async def test_nobody_is_told_of_an_article_they_cannot_read(admin, ask, services):
    member = await ask(DUES)
    await services.db.run("update helpdesk.articles set active = false")
    assert (await teach(admin, "fees")).json() == {"people": 0, "left_out": 1}
    assert await news(member) == []
    await services.db.run("update helpdesk.articles set active = true")
    assert len(await news(member)) == 1


async def test_questions_left_out_of_an_answer_stay_open(admin, ask):
    first, second = [await ask(question) for question in HOSTEL]
    await teach(admin, "office", questions=[(await first.messages())[-2]["id"]], phrasings=[])
    assert texts(await listed(admin)) == [HOSTEL[1:]]
    assert (len(await news(first)), len(await news(second))) == (1, 0)


async def test_an_ignored_gap_takes_its_repeats_with_it_and_can_be_reopened(admin, ask):
    await ask(PASSPORT)
    [gap] = await listed(admin)
    await admin.post(f"/admin/gaps/{gap['id']}/ignore")
    await ask(PASSPORT)
    assert await listed(admin) == []
    await admin.post(f"/admin/gaps/{gap['id']}/reopen", {"state": "ignored"})
    assert [gap["people"] for gap in await listed(admin)] == [2]


async def test_a_question_that_is_still_missed_after_its_answer_is_a_gap_again(admin, ask):
    await ask(PASSPORT)
    await teach(admin, "office", phrasings=[])
    await ask(PASSPORT)
    assert [gap["times"] for gap in await listed(admin)] == [1]


async def test_only_approved_words_outlive_the_conversation_or_the_member(admin, ask, services, gemini):
    gemini.usually = Act(reply={"answered": False})
    answered, unanswered = (
        await ask("I am Zothanpuia, what are the dues?"),
        await ask("Is Zothanpuia's visa ready?"),
    )
    await teach(admin, "fees", questions=[(await answered.messages())[-2]["id"]], phrasings=[DUES])
    assert len(await listed(admin)) == 1
    await answered.request("DELETE", f"/chat/conversations/{answered.conversation}")
    await erasure.erase(services, unanswered.id)

    for table in await services.db.all("select tablename from pg_tables where schemaname = 'helpdesk'"):
        sql = f"select count(*) from helpdesk.{table['tablename']} t where t::text ilike '%zothanpu%'"
        assert await services.db.value(sql) == 0, table
    assert await services.db.value("select count(*) from helpdesk.gap_vectors") == 0
    assert (await admin.get("/admin/articles/fees")).json()["phrasings"] == [DUES]


async def test_an_article_is_made_from_a_staff_reply(admin, paid):
    await paid.ask(DUES)
    escalation = (await paid.post("/chat/escalate", {"conversation_id": paid.conversation})).json()
    await admin.post(f"/admin/escalations/{escalation['escalation_id']}/reply", {"message": "Hello."})
    await paid.ask("And may I pay them at church?")
    await admin.post(
        f"/admin/escalations/{escalation['escalation_id']}/reply", {"message": "Yes, on Sundays."}
    )
    reply = [message for message in await paid.messages() if message["role"] == "staff"][-1]

    found = (await admin.get(f"/admin/staff-replies/{reply['id']}")).json()
    assert [one["text"] for one in found["asked"]] == ["And may I pay them at church?", DUES]
    assert found["hints"][0]["content"] == "Yes, on Sundays."
    await admin.post("/admin/lessons", {"article_id": "fees", "questions": [found["asked"][0]["id"]]})
    assert [told["question"] for told in await news(paid)] == ["And may I pay them at church?"]


async def test_a_gap_shows_while_the_model_is_down_and_is_embedded_later(admin, ask, services, gemini):
    gemini.usually = Act(reply={"answered": False})
    for question in (*HOSTEL, PASSPORT):
        await ask(question)
    gemini.embedding_usually = Act(status=503)
    assert texts(await listed(admin)) == [HOSTEL, [PASSPORT]]
    gemini.embedding_usually = Act()
    await learning.run(services, 10)
    assert await services.db.value("select count(embedding) from helpdesk.gap_vectors") == 3
    assert texts(await listed(admin)) == [HOSTEL, [PASSPORT]]
    calls = len(gemini.embeddings)
    await learning.run(services, 10)
    assert len(gemini.embeddings) == calls


class TestApprovedWording:
    WORDING = "Kum khatah **₹500** i pe dâwn a ni."

    @pytest.fixture(autouse=True)
    async def approved(self, admin, articles):
        approval = {"language": "lus", "content": self.WORDING, "questions": ["Thawhlawm engzat nge?"]}
        response = await admin.post("/admin/articles/fees/wordings", approval)
        assert response.status_code == 200, response.text
        return response.json()

    async def served(self, ask):
        return self.WORDING in (await (await ask("thawhlawm  engzatnge", "lus")).messages())[-1]["content"]

    async def test_it_is_served_as_it_stands_with_its_source_and_no_model(self, ask, gemini):
        gemini.reset()
        reply = (await (await ask("thawhlawm  engzatnge", "lus")).messages())[-1]
        assert reply["content"] == self.WORDING
        assert [(source["id"], source["language"]) for source in reply["sources"]] == [("fees", "lus")]
        assert "₹500" in reply["sources"][0]["passage"]
        assert gemini.generations == gemini.embeddings == []

    async def test_an_edit_in_either_language_suspends_it_until_it_is_approved_again(
        self, admin, ask, approved
    ):
        edited = approved["texts"][0] | {"content": "It is ₹500 a year."}
        opened = (await admin.request("PUT", "/admin/articles/fees", json={"texts": [edited]})).json()
        [wording] = opened["wordings"]
        assert wording["suspended"] and not await self.served(ask)
        assert (await admin.get("/admin/articles", words="fee")).json()["articles"][0][
            "suspended_wordings"
        ] == 1

        again = wording | {"replaces": wording["id"], "fingerprint": approved["fingerprint"]}
        assert (await admin.post("/admin/articles/fees/wordings", again)).status_code == 409
        response = await admin.post(
            "/admin/articles/fees/wordings", again | {"fingerprint": opened["fingerprint"]}
        )
        assert [one["suspended"] for one in response.json()["wordings"]] == [False]
        assert await self.served(ask)

    @pytest.mark.parametrize(
        "change", ["active = false", "valid_until = '2020-01-01'", "valid_from = '2999-01-01'"]
    )
    async def test_it_is_not_served_out_of_scope(self, ask, services, change):
        await services.db.run(f"update helpdesk.articles set {change}")
        assert not await self.served(ask)

    async def test_a_guest_gets_it_only_from_a_public_article(self, services):
        sql = """select helpdesk.approved_wording(digest, language, 'guests', current_date)
            from helpdesk.wording_questions"""
        assert await services.db.value(sql) is None
        await services.db.run("update helpdesk.articles set public = true")
        assert (await services.db.value(sql))["content"] == self.WORDING

    async def test_it_goes_with_its_last_question(self, admin, ask):
        opened = (
            await admin.post("/admin/articles/fees/unlink", {"phrasing": "Thawhlawm engzat nge?"})
        ).json()
        assert opened["phrasings"] == opened["wordings"] == []
        assert not await self.served(ask)

    async def test_it_may_state_no_figure_that_the_article_lacks(self, admin, ask):
        member = await ask(DUES)
        response = await teach(admin, "fees", wordings={"en": "They are ₹750 a year."})
        assert response.status_code == 400 and "750" in response.json()["error"]["message"]
        assert len(await listed(admin)) == 1 and await news(member) == []
