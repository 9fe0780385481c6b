"""Leading a question to a passage: from a gap, on the article's page, or from a choice that was taken."""

from dataclasses import replace

import pytest

from functions.admin import erasure
from shared.knowledge import store
from tests import desk
from tests.functions.admin.test_gaps import listed, news, teach
from tests.knowledge import article
from tests.stand_ins.gemini import Act
from tests.unsure import amend_search

DOG = "Can I bring my dog to the meetup?"
WHEN, PETS, FOOD = "The next meetup is on 6 March.", "Animals must stay outside.", "Lunch is a potluck."
MEETUP = f"## When\n\n{WHEN}\n\n## Venue rules\n\n{PETS}\n\n## Food\n\n{FOOD}"
MIZO = "## Hun\n\nMarch ni 6 ah.\n\n## Dan\n\nRan luh phal a ni lo.\n\n## Chaw\n\nMahni chaw ken tur."


@pytest.fixture(autouse=True)
async def meetup(services, articles):
    await store.save(services, [article("meetup", MEETUP), article("meetup", MIZO, language="lus")])


async def offered(admin, question=DOG, **fields):
    response = await admin.post("/admin/articles/meetup/passages", {"question": question, **fields})
    return {text["language"]: text for text in response.json()["texts"]}


async def leads(admin, id="meetup"):
    linked = (await admin.get(f"/admin/articles/{id}/phrasings")).json()["phrasings"]
    return {one["text"]: one["leads_to"] for one in linked}


async def test_the_admin_sees_the_quote_and_what_it_lacks_and_another_language_follows_their_choice(admin):
    english = (await offered(admin))["en"]
    assert english["unmentioned"] == ["bring", "dog"]
    food = (await offered(admin, "Is lunch a potluck?"))["en"]
    assert FOOD in food["passages"][0]["html"] and food["unmentioned"] == []

    [pets] = [one["text"] for one in english["passages"] if PETS in one["text"]]
    texts = await offered(admin, leads_to={"en": pets})
    assert texts["en"]["passages"][0]["text"] == pets
    assert "Ran luh" in texts["lus"]["passages"][0]["text"]


async def test_the_articles_page_follows_a_chosen_passage_through_an_edit(admin, services):
    await admin.post("/admin/lessons", {"article_id": "meetup", "phrasings": [DOG], "leads_to": {"en": PETS}})
    await admin.post("/admin/lessons", {"article_id": "meetup", "phrasings": ["gathering?"]})
    await store.save(services, [article("meetup", MEETUP.replace("must stay", "must now stay"))])
    linked = await leads(admin)
    assert linked["gathering?"] == {} and linked[DOG]["en"].endswith("Animals must now stay outside.")


async def test_a_sentence_is_added_once_after_its_passage_and_cuts_no_table(admin, services):
    table = "| Item | Price |\n|---|---|\n" + "\n".join(f"| Dish number {n} | {n}0 |" for n in range(60))
    await store.save(services, [article("meetup", f"{table}\n\n## Venue rules\n\n{PETS}")])
    first = (await offered(admin, "Dish number 1"))["en"]["passages"][0]["text"]
    for _ in range(2):
        sentence = {"language": "en", "text": "Tea is free. ", "after": first}
        assert (
            "Tea is free." in (await admin.post("/admin/articles/meetup/sentences", sentence)).json()["text"]
        )
    [english, _] = await store.get(services, "meetup")
    assert english.content == f"{table}\n\nTea is free.\n\n## Venue rules\n\n{PETS}"


async def test_a_phrasing_moves_from_the_article_that_it_led_to_unless_that_is_for_other_readers(
    admin, services
):
    await store.save(services, [article("open-day", "Bring anybody.", public=True)])
    for id in ("open-day", "office", "meetup"):
        await admin.post("/admin/lessons", {"article_id": id, "phrasings": [DOG]})
    assert [DOG in await leads(admin, id) for id in ("open-day", "office", "meetup")] == [True, False, True]


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_a_guests_gap_stays_open_until_guests_may_read_its_answer(client, admin, free, services):
    started = (await client.post("/chat/start")).json()
    guest = desk.Person(client, None, started["guest_token"], started["conversation_id"])
    for person in (guest, free):
        await person.ask("Is there a hostel for students?")
    [asked] = (await admin.get(f"/admin/gaps/{(await listed(admin))[0]['id']}")).json()["asked"]
    assert (asked["people"], asked["guests"]) == (2, 1)
    assert (await teach(admin, "office")).json() == {"people": 1, "left_out": 1}
    assert [(gap["people"], gap["article_id"]) for gap in await listed(admin)] == [(1, "office")]
    assert await news(guest) == []

    await services.db.run("update helpdesk.articles set public = true")
    assert len(await news(guest)) == 1 and await listed(admin) == []


class TestTryAQuestion:
    async def reply(self, admin, question, **fields):
        response = await admin.post("/admin/search", {"question": question, "reply": "written", **fields})
        assert response.status_code == 200, response.text
        return response.json()["reply"]

    @pytest.mark.parametrize(
        "question", ["How much is life membership?", "How do I renew my passport?", "Hello", "Dues?"]
    )
    async def test_the_reply_is_the_one_that_a_member_gets(self, admin, free, question):
        wording = {"language": "en", "content": "They are ₹500.", "questions": ["dues"]}
        await admin.post("/admin/articles/fees/wordings", wording)
        tried = await self.reply(admin, question)
        await free.ask(question)
        got = (await free.messages())[-1]
        assert [tried[name] for name in ("content", "answered", "sources")] == [
            got[name] for name in ("content", "answered", "sources")
        ]

    async def test_each_choice_comes_with_what_taking_it_gives(self, admin, free):
        with amend_search(lambda found: replace(found, confidence=0.2, answer=[])):
            tried = await self.reply(admin, "When is the office open?")
            assert tried["content"] == (await free.ask("When is the office open?"))["content"]
        assert tried["choices"][0]["reply"]["content"] == (await free.ask("1"))["content"]

    async def test_the_model_writes_only_when_asked_to_and_its_tokens_count(self, admin, gemini, services):
        question = "How much is life membership?"
        assert await self.reply(admin, question, reply=None) is None
        assert (await self.reply(admin, question, reply="quoted"))["quoted"] and not gemini.generations
        written = await self.reply(admin, question)
        assert written["answered"] and not written["quoted"] and "₹" in written["content"]
        assert await services.db.value("select sum(tokens) from helpdesk.token_use") > 0
        gemini.usually = Act(status=503)
        assert (await self.reply(admin, question))["quoted"]

    async def test_an_emergency_shows_its_contacts_and_leaves_no_trace(self, admin, services):
        tried = await self.reply(admin, "My friend had an accident and is unconscious")
        assert tried["urgent"] and "tel:112" in tried["html"]
        for table in ("messages", "turns", "alerts"):
            assert await services.db.value(f"select count(*) from helpdesk.{table}") == 0


class TestProposals:
    @pytest.fixture
    def take(self, person):
        """Has a new member ask while search is unsure, and take the choices of these articles in turn."""

        async def take(question, *titles):
            member = await person()
            with amend_search(lambda found: replace(found, confidence=0.2, answer=[])):
                choices = (await member.ask(question))["choices"]
            for title in titles:
                choice = next(one for one in choices if one["label"].startswith(title))
                body = {
                    "conversation_id": member.conversation,
                    "message": choice["label"],
                    "choice": choice["id"],
                }
                assert (await member.post("/chat/message", body)).json()["answered"]
            return member

        return take

    async def proposed(self, admin):
        return (await admin.get("/admin/proposals")).json()["proposals"]

    async def test_repeats_are_one_proposal_and_accepting_it_keeps_only_the_admins_words(
        self, admin, take, services, free
    ):
        question = "Zothanpuia here, is the office open on Saturdays?"
        members = [await take(question, "Office"), await take(question.lower(), "Office")]
        undecided = await take(question)
        [proposal] = await self.proposed(admin)
        assert (proposal["text"], proposal["people"], proposal["article_id"]) == (question, 2, "office")
        assert await leads(admin, "office") == {}

        accepted = await admin.post(
            f"/admin/proposals/{proposal['id']}/accept", {"phrasing": "Weekend visits?"}
        )
        assert accepted.json()["people"] == 1 and len(await news(undecided)) == 1
        assert await leads(admin, "office") == {"Weekend visits?": {"en": proposal["passage"]["text"]}}
        assert await self.proposed(admin) == await listed(admin) == []
        for member in (*members, undecided):
            await erasure.erase(services, member.id)
        assert await services.db.value("select count(*) from helpdesk.reviewed_choices") == 0
        assert "10 am" in (await free.ask("weekend visits"))["content"]

    async def test_of_a_choice_that_spans_passages_the_one_that_matched_is_proposed(
        self, admin, free, services
    ):
        sql = """select array_agg(id order by position) from helpdesk.passages
            where (article_id, language, kind) = ('meetup', 'en', 'text')"""
        ids = tuple(await services.db.value(sql))

        def widened(found):
            choice = replace(found.choices[0], line=PETS, passage_ids=ids)
            return replace(found, confidence=0.2, answer=[], choices=[choice])

        with amend_search(widened):
            await free.ask("Must animals stay outside at the meetup?")
        await free.ask("1")
        [proposal] = await self.proposed(admin)
        assert proposal["passage"]["text"].endswith(PETS)

    async def test_no_member_or_model_is_shown_a_phrasing(self, admin, free, gemini):
        await admin.post(
            "/admin/lessons",
            {"article_id": "meetup", "phrasings": [f"Zothanpuia asks: {DOG}"], "leads_to": {"en": PETS}},
        )
        await free.ask(DOG)
        assert gemini.generations and "Zothanpuia" not in repr(gemini.generations)
        assert "Zothanpuia" not in repr(await free.messages())

    async def test_a_declined_question_stays_away_with_its_repeats_until_that_is_undone(self, admin, take):
        await take("Is the office open on Saturdays?", "Office")
        [proposal] = await self.proposed(admin)
        path = f"/admin/proposals/{proposal['id']}"
        await admin.post(f"{path}/decline")
        await take("is the office open on saturdays", "Office")
        assert await self.proposed(admin) == []
        assert (await admin.post(f"{path}/accept", {"phrasing": "Open?"})).status_code == 404
        await admin.request("DELETE", f"{path}/decline")
        assert [one["people"] for one in await self.proposed(admin)] == [2]

    async def test_a_choice_lapses_with_a_thumbs_down_or_when_its_passage_is_rewritten(
        self, admin, take, services
    ):
        unhappy = await take("Is the office open on Saturdays?", "Office")
        reply = (await unhappy.messages())[-1]
        await unhappy.request("PUT", f"/chat/messages/{reply['id']}/feedback", json={"helpful": False})
        await take("How do teams register for football?", "Football")
        assert [one["article_id"] for one in await self.proposed(admin)] == ["football"]
        await store.save(services, [article("football", "It is cancelled.")])
        assert await self.proposed(admin) == []
