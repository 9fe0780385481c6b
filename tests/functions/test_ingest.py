import json
from datetime import date

import pytest

from shared.knowledge import store
from shared.knowledge.article import Article
from tests.documents import paragraph, word

FEES = {"id": "fees", "title": "Fees", "content": "Membership is ₹500 for the year."}


@pytest.fixture
def upload(admin):
    async def send(*files):
        return await admin.post("/ingest", files=[("file", file) for file in files])

    return send


def statuses(response):
    return [(article["id"], article["status"]) for article in response.json()["articles"]]


async def test_articles_are_created_then_unchanged_then_updated(admin):
    for article, status in ((FEES, "created"), (FEES, "unchanged"), (FEES | {"title": "Cost"}, "updated")):
        assert statuses(await admin.post("/ingest", {"articles": [article]})) == [("fees", status)]


async def test_only_an_admin_may_import(client, free):
    assert (await client.post("/ingest", json={"articles": [FEES]})).status_code == 401
    assert (await free.post("/ingest", files={"file": ("a.md", b"Text")})).status_code == 403


async def test_a_bad_request_names_its_cause_and_stores_nothing(admin, services):
    bad = [{"title": "a\0"}, {"content": "\ud800"}, {"tags": ["\0"]}, {"content": " "}, {"id": "fees"}]
    bodies = [json.dumps({"articles": [FEES, FEES | {"id": "b"} | change]}) for change in bad]
    responses = [await admin.post("/ingest", content=body) for body in [*bodies, "{", "{}", "[]"]]
    responses.append(await admin.post("/ingest", files={"document": ("a.md", b"Text")}))
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    responses.append(await admin.post("/ingest", content="junk", headers=form))
    assert {response.status_code for response in responses} == {400}
    assert "articles.1.title" in responses[0].json()["error"]["message"]
    assert await services.db.value("select count(*) from helpdesk.articles") == 0


async def test_a_bad_file_is_refused_and_the_rest_go_in(upload):
    mizo = b"Member nih duh chuan office-ah i kal thei a ni."
    response = await upload(("scan.pdf", b"%PDF-1.4 cut"), ("join.txt", mizo))
    refused, imported = response.json()["files"]
    assert (refused["status"], imported["status"]) == ("refused", "imported")
    assert "damaged" in refused["error"]
    assert response.json()["articles"] == [
        {"id": "join", "language": "lus", "title": "Join", "status": "created"}
    ]


async def test_an_import_of_nothing_is_a_failure(upload):
    response = await upload(("empty.md", b"\n"))
    assert response.status_code == 400
    assert response.json()["error"]["message"].startswith("empty.md: No text")
    assert response.json()["files"][0]["status"] == "refused"


async def test_files_that_share_a_name_are_both_kept_and_keep_their_ids(upload):
    text, document = ("fees.txt", b"It is 500."), ("Fees.docx", word(paragraph("It is 600.")))
    await upload(text)
    response = await upload(document)
    assert statuses(response) == [("fees-2", "created")]
    assert "both are kept" in response.json()["files"][0]["warnings"][0]
    assert statuses(await upload(document, text)) == [("fees-2", "unchanged"), ("fees", "unchanged")]


async def test_two_uploads_with_one_name_in_one_request_are_both_kept(upload):
    response = await upload(("a.txt", b"The first."), ("a.txt", b"The second."))
    assert statuses(response) == [("a", "created"), ("a-2", "created")]


async def test_sheets_that_number_their_rows_do_not_overwrite_each_other(upload):
    await upload(("a.csv", b"id,question,answer\n1,What is the fee?,500"))
    assert statuses(await upload(("b.csv", b"id,question,answer\n1,Where is it?,Here"))) == [
        ("1-2", "created")
    ]


async def test_an_id_is_given_once_in_a_batch_and_taking_it_over_is_announced(upload):
    first, second = [(f"{name}.md", f"---\nid: fees\n---\nThe text of {name}.".encode()) for name in "ab"]
    assert "already used by a.md" in (await upload(first, second)).json()["files"][1]["error"]
    assert (await upload(second)).json()["files"][0]["warnings"] == ['Replaced "A" from a.md.']


async def test_a_renamed_file_does_not_double_its_rows(upload):
    rows = b"question,answer\nWhat is the fee?,500"
    await upload(("faq.csv", rows))
    assert statuses(await upload(("faq (1).csv", rows))) == [("what-is-the-fee", "unchanged")]


async def test_half_a_character_in_a_warning_is_no_crash(upload):
    response = await upload(("a.json", json.dumps(FEES | {"note\ud800": "x"}).encode()))
    assert '"note"' in response.json()["files"][0]["warnings"][0]


async def test_a_file_does_not_replace_an_article_written_in_the_console(upload, services):
    await store.save(services, [Article(**FEES)])
    assert statuses(await upload(("fees.txt", b"It is 600."))) == [("fees-2", "created")]


async def test_a_new_edition_keeps_the_settings_that_its_format_cannot_state(upload, services):
    await upload(("kut.txt", b"It is in March."))
    (stored,) = await store.get(services, "kut")
    await store.save(services, [stored.model_copy(update={"valid_until": date(2027, 3, 31), "public": True})])
    assert statuses(await upload(("kut.txt", b"It is in April."))) == [("kut", "updated")]
    (stored,) = await store.get(services, "kut")
    assert (stored.content, stored.valid_until, stored.public) == ("It is in April.", date(2027, 3, 31), True)


async def test_removing_a_line_of_front_matter_clears_its_field(upload, services):
    await upload(("kut.md", b"---\ntitle: Kut\npublic: true\n---\nIt is in March."))
    await upload(("kut.md", b"---\ntitle: Kut\n---\nIt is in March."))
    assert not (await store.get(services, "kut"))[0].public


async def test_uploaded_files_are_embedded(gemini, upload, services):
    await upload(("a.txt", b"The office opens at ten."), ("b.txt", b"The fee is 500."))
    vectors = await services.db.one(
        "select count(*) as wanted, count(embedding) as made from helpdesk.vectors"
    )
    assert vectors["made"] == vectors["wanted"] > 0


async def test_a_row_of_a_knowledge_base_table_keeps_its_meaning(admin):
    row = FEES | {"id": 7, "is_active": False, "source_url": "https://example.org/fees"}
    assert statuses(await admin.post("/ingest", {"articles": [row]})) == [("7", "created")]
    [text] = (await admin.get("/admin/articles/7")).json()["texts"]
    assert (text["active"], text["url"]) == (False, "https://example.org/fees")
