import asyncio

import pytest

from shared.knowledge import store
from shared.knowledge.article import Article

pytestmark = pytest.mark.usefixtures("articles")


async def opened(admin, id="fees"):
    response = await admin.get(f"/admin/articles/{id}")
    assert response.status_code == 200, response.text
    return response.json()


async def put(admin, *texts):
    return await admin.request("PUT", f"/admin/articles/{texts[0]['id']}", json={"texts": texts})


async def found(admin, question, **fields):
    response = await admin.post("/admin/search", {"question": question, **fields})
    assert response.status_code == 200, response.text
    return response.json()


async def test_an_article_opens_with_every_language(admin):
    texts = (await opened(admin))["texts"]
    assert [(text["language"], text["title"]) for text in texts] == [
        ("en", "Membership fees"),
        ("lus", "Member fee"),
    ]
    assert (await admin.get("/admin/articles/nothing")).status_code == 404


async def test_an_id_may_hold_a_slash(admin, services):
    await store.save(services, [Article(id="rules/hall ṭha?", title="Hall", content="Book early.")])
    assert (await opened(admin, "rules%2Fhall%20ṭha%3F"))["id"] == "rules/hall ṭha?"


async def test_the_list_is_searched_filtered_and_paged(admin):
    async def ids(**query):
        page = (await admin.get("/admin/articles", **query)).json()
        return page["total"], [article["id"] for article in page["articles"]]

    assert await ids(words="saturdays") == (1, ["office"])
    assert await ids(category="events") == (1, ["football"])
    total, first = await ids(limit=2)
    assert total == 3
    assert sorted(first + (await ids(limit=2, offset=2))[1]) == ["fees", "football", "office"]


@pytest.mark.parametrize(
    "history", [["When is the office open?"], [{"role": "user", "content": "When is the office open?"}]]
)
async def test_a_tried_question_is_read_with_its_history(admin, history):
    findings = await found(admin, "And until when?", history=history)
    assert findings["results"][0]["id"] == "office"
    assert "Saturdays" in findings["results"][0]["text"]


async def test_an_unsure_search_still_shows_what_it_found(admin):
    sure, unsure = (
        await found(admin, "How much is life membership?"),
        await found(admin, "Is Pluto a planet?"),
    )
    assert sure["answerable"] and not unsure["answerable"]
    assert sure["confidence"] > unsure["confidence"]
    assert len(unsure["results"]) == 3
    assert (await found(admin, "How much is life membership?", audience="guests"))["results"] == []


async def test_a_switched_off_article_is_not_found(admin):
    [text] = (await opened(admin, "office"))["texts"]
    await put(admin, text | {"active": False})
    assert "office" not in [hit["id"] for hit in (await found(admin, "office hours"))["results"]]


async def test_a_deleted_article_can_be_restored_with_its_phrasings(admin):
    await admin.post("/admin/lessons", {"article_id": "office", "phrasings": ["When can I drop in?"]})
    assert (await admin.request("DELETE", "/admin/articles/office")).status_code == 204
    assert (await admin.get("/admin/articles/office")).status_code == 404
    assert (await admin.get("/admin/deleted-articles")).json()["articles"] == [
        {"id": "office", "title": "Office hours"}
    ]
    assert (await admin.post("/admin/articles/office/restore")).json()["phrasings"] == ["When can I drop in?"]
    assert (await found(admin, "office hours"))["results"][0]["id"] == "office"
    assert (await admin.get("/admin/deleted-articles")).json()["articles"] == []


async def test_an_earlier_version_names_its_author(admin):
    [text] = (await opened(admin, "office"))["texts"]
    for content in ("Open on Sundays.", "Open on Mondays."):
        [text] = (await put(admin, text | {"content": content})).json()["texts"]
    newest, _ = (await admin.get("/admin/articles/office/versions")).json()["versions"]
    assert (newest["article"]["content"], newest["author_name"]) == ("Open on Sundays.", "Desk Admin")
    restored = await admin.post(f"/admin/articles/office/versions/{newest['version']}/restore")
    assert restored.json()["texts"][0]["content"] == "Open on Sundays."


async def test_the_callers_language_does_not_narrow_a_deletion(admin):
    await admin.request("DELETE", "/admin/articles/fees?language=en")
    assert (await admin.get("/admin/articles/fees")).status_code == 404
    assert len((await admin.post("/admin/articles/fees/restore")).json()["texts"]) == 2
    await admin.request("DELETE", "/admin/articles/fees?only=en")
    assert [text["language"] for text in (await opened(admin))["texts"]] == ["lus"]


async def test_of_two_edits_at_once_the_second_is_refused(admin):
    [text] = (await opened(admin, "office"))["texts"]
    responses = await asyncio.gather(*(put(admin, text | {"content": f"Edit {n}."}) for n in range(4)))
    assert sorted(response.status_code for response in responses) == [200, 409, 409, 409]
    winner = [response.status_code for response in responses].index(200)
    assert (await opened(admin, "office"))["texts"][0]["content"] == f"Edit {winner}."


async def test_a_new_article_does_not_replace_one_with_the_same_id(admin):
    response = await put(admin, {"id": "office", "language": "en", "title": "Other", "content": "Other."})
    assert response.status_code == 409


async def test_changing_one_language_flags_the_other_until_it_catches_up(admin):
    english, mizo = (await opened(admin))["texts"]
    assert (await put(admin, english | {"content": "It is ₹600."})).json()["outdated"] == ["lus"]
    assert (await admin.get("/admin/articles", words="fees")).json()["articles"][0]["outdated"] == ["lus"]
    assert (await put(admin, mizo | {"content": "₹600 a ni."})).json()["outdated"] == []


async def test_a_flag_can_be_waved_away(admin):
    _, mizo = (await opened(admin))["texts"]
    assert (await put(admin, mizo | {"title": "Member man"})).json()["outdated"] == ["en"]
    await admin.request("DELETE", "/admin/articles/fees/outdated/en")
    assert (await opened(admin))["outdated"] == []


async def test_nothing_is_flagged_when_both_languages_or_only_settings_change(admin):
    english, mizo = (await opened(admin))["texts"]
    english, _ = (await put(admin, english | {"public": True})).json()["texts"]
    assert (await opened(admin))["outdated"] == []
    saved = await put(admin, english | {"content": "It is ₹600."}, mizo | {"content": "₹600 a ni."})
    assert saved.json()["outdated"] == []

    [office] = (await opened(admin, "office"))["texts"]
    translation = {"id": "office", "language": "lus", "title": "Office hun", "content": "Inrinni."}
    assert (await put(admin, office | {"content": "Saturdays."}, translation)).json()["outdated"] == []


async def test_the_preview_runs_no_script(admin):
    content = "**Bold** <script>alert(1)</script> [x](javascript:alert(1))"
    html = (await admin.post("/admin/preview", {"content": content})).json()["html"]
    assert "<strong>Bold</strong>" in html
    assert "<script" not in html and "href" not in html
