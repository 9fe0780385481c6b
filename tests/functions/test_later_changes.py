"""No import undoes a later change, or doubles an article, unless a person chooses so."""

import asyncio
import random

import pytest

from shared.knowledge import store

FEES = {"id": "fees", "title": "Fees", "content": "Membership is ₹500 for the year."}
PICNIC = "# Picnic\n\nEverybody is welcome at the lake on Sunday."
SALARIES = "# Salaries\n\nOur clerk earns ₹18,000, paid monthly."


class Desk:
    """What an admin does through the API."""

    def __init__(self, admin, services):
        self.admin, self.services = admin, services

    async def upload(self, name, text, query=""):
        response = await self.admin.post(f"/ingest{query}", files=[("file", (name, text.encode()))])
        self.warnings = " ".join(response.json()["files"][0]["warnings"])
        return [(article["id"], article["status"]) for article in response.json()["articles"]]

    async def send(self, *articles):
        response = await self.admin.post("/ingest", {"articles": articles})
        return [(article["id"], article["status"]) for article in response.json()["articles"]]

    async def text(self, id):
        return (await self.admin.get(f"/admin/articles/{id}")).json()["texts"][0]

    async def edit(self, id, **fields):
        texts = [await self.text(id) | fields]
        response = await self.admin.request("PUT", f"/admin/articles/{id}", json={"texts": texts})
        assert response.status_code == 200, response.text

    async def delete(self, id):
        await self.admin.request("DELETE", f"/admin/articles/{id}")

    async def conflicts(self):
        return (await self.admin.get("/admin/conflicts")).json()["conflicts"]

    async def choose(self, keep, conflict=None):
        [conflict] = [conflict] if conflict else await self.conflicts()
        body = {"keep": keep, "updated_at": conflict["updated_at"]}
        return (await self.admin.post(f"/admin/conflicts/{conflict['conflict']}", body)).status_code

    async def live(self):
        return {row["id"]: row["content"] for row in await self.services.db.all("table helpdesk.articles")}


@pytest.fixture
def desk(admin, services):
    return Desk(admin, services)


@pytest.fixture(params=["file", "json"])
def give(request, desk):
    """Imports the fees, and returns their status."""

    async def run(content=FEES["content"]):
        if request.param == "json":
            return (await desk.send(FEES | {"content": content}))[0][1]
        return (await desk.upload("fees.md", f"---\ntitle: Fees\n---\n{content}"))[0][1]

    return run


async def test_an_unchanged_source_changes_nothing(desk, give, services):
    await give()
    await desk.edit("fees", content="It is ₹600.", active=False)
    before = await desk.text("fees"), await services.db.value("table helpdesk.knowledge")
    assert await give() == "unchanged"
    assert (await desk.text("fees"), await services.db.value("table helpdesk.knowledge")) == before
    await desk.delete("fees")
    assert await give() == "unchanged"
    assert (await desk.live(), await desk.conflicts()) == ({}, [])


async def test_changes_to_different_fields_are_both_kept(desk, give):
    await give()
    await desk.edit("fees", active=False)
    assert await give("Membership is ₹700 for the year.") == "updated"
    text = await desk.text("fees")
    assert (text["content"], text["active"]) == ("Membership is ₹700 for the year.", False)


@pytest.mark.parametrize(("keep", "fee"), [("desk", "₹600"), ("source", "₹700")])
async def test_a_change_on_both_sides_waits_for_an_admin_and_is_asked_once(desk, give, keep, fee):
    await give()
    await desk.edit("fees", content="It is ₹600.", category="membership")
    for _ in range(2):
        assert await give("Membership is ₹700 for the year.") == "conflict"
    assert await desk.live() == {"fees": "It is ₹600."}
    assert await desk.choose("both") == 400
    assert await desk.choose(keep) == 204
    assert await give("Membership is ₹700 for the year.") == "unchanged"
    text = await desk.text("fees")
    assert (fee in text["content"], text["category"], await desk.conflicts()) == (True, "membership", [])


async def test_nobody_chooses_between_texts_that_they_did_not_see(desk, give):
    await give()
    await desk.edit("fees", content="It is ₹600.")
    await give("Membership is ₹700 for the year.")
    [seen] = await desk.conflicts()
    await desk.edit("fees", content="It is ₹650.")
    assert await desk.choose("source", seen) == 409
    [seen] = await desk.conflicts()
    await give("Membership is ₹800 for the year.")
    assert await desk.choose("source", seen) == 404
    await give()
    assert (await desk.live(), await desk.conflicts()) == ({"fees": "It is ₹650."}, [])


async def test_a_source_that_withdraws_an_article_does_so_despite_a_conflict(desk):
    await desk.send(FEES | {"public": True})
    await desk.edit("fees", content="It is ₹600.")
    assert await desk.send(FEES | {"content": "It is ₹700."}) == [("fees", "conflict")]
    text = await desk.text("fees")
    assert (text["content"], text["public"]) == ("It is ₹600.", False)


async def test_a_changed_source_asks_before_it_undoes_a_deletion(desk, give):
    await give()
    await desk.delete("fees")
    assert await give("Membership is ₹700 for the year.") == "conflict"
    assert await desk.live() == {}
    await desk.choose("source")
    assert await desk.live() == {"fees": "Membership is ₹700 for the year."}


async def test_a_new_language_neither_restores_an_article_nor_switches_it_on(desk, services):
    mizo = FEES | {"language": "lus", "content": "Kum khatah ₹500."}
    await desk.send(FEES, FEES | {"id": "old"})
    await desk.edit("fees", active=False)
    await desk.delete("old")
    assert await desk.send(mizo, mizo | {"id": "old"}) == [("fees", "created"), ("old", "conflict")]
    assert [text.active for text in await store.get(services, "fees")] == [False, False]


async def test_a_stated_id_does_not_replace_what_was_written_in_the_console(desk, admin):
    await admin.request("PUT", "/admin/articles/fees", json={"texts": [FEES | {"language": "en"}]})
    stated = "---\nid: fees\n---\nIt is ₹400."
    assert await desk.upload("a.md", stated) == [("fees", "conflict")]
    assert await desk.upload("a.md", stated, "?replace=true") == [("fees", "updated")]
    assert await desk.conflicts() == []


@pytest.mark.parametrize("heading", [True, False])
@pytest.mark.parametrize("keep", ["desk", "source", "both"])
async def test_another_document_with_a_known_name_asks_and_is_never_public(desk, keep, heading):
    picnic, salaries = (text if heading else text.partition("\n\n")[2] for text in (PICNIC, SALARIES))
    await desk.upload("notice.md", picnic)
    await desk.edit("notice", public=True)
    assert await desk.upload("notice.md", salaries) == [("notice", "conflict")]
    assert await desk.live() == {"notice": picnic}
    await desk.choose(keep)
    expected = {"desk": [picnic], "source": [salaries], "both": [picnic, salaries]}[keep]
    assert sorted((await desk.live()).values()) == expected

    # Nor is its next edition.
    await desk.upload("notice.md", salaries.replace("18", "19"), "?replace=true")
    for id, content in (await desk.live()).items():
        assert (await desk.text(id))["public"] == (content == picnic)


async def test_two_imports_at_once_lose_nothing(desk):
    texts = {"fees.md": "It is 500.", "fees.txt": "Tickets cost 100.", "Fees.markdown": "Parking is free."}
    await asyncio.gather(*(desk.upload(name, text) for name, text in texts.items()))
    assert sorted((await desk.live()).values()) == sorted(texts.values())


async def test_an_identical_copy_is_one_article_and_does_not_bring_old_words_back(desk):
    await desk.upload("picnic.md", PICNIC)
    assert await desk.upload("Copy of picnic.md", PICNIC) == [("picnic", "unchanged")]
    assert await desk.upload("picnic.md", PICNIC.replace("Sunday", "Monday")) == [("picnic", "updated")]
    assert await desk.upload("Copy of picnic.md", PICNIC, "?replace=true") == [("picnic", "unchanged")]
    await desk.edit("picnic", content="Cancelled.")
    assert await desk.upload("picnic (2).md", PICNIC.replace("Sunday", "Monday")) == [("picnic", "unchanged")]
    assert await desk.upload("Copy of picnic.md", PICNIC.replace("lake", "park")) == [("picnic", "conflict")]
    assert await desk.live() == {"picnic": "Cancelled."}


async def test_a_reworded_row_stays_one_article(desk):
    sheet = "question,answer\nIs there parking?,Yes\n{},It is ₹{} a year."
    await desk.upload("faq.csv", sheet.format("What is the fee?", 500))
    statuses = await desk.upload("faq.csv", sheet.format("How much does it cost?", 500))
    assert statuses == [("is-there-parking", "unchanged"), ("what-is-the-fee", "updated")]
    statuses = await desk.upload("faq.csv", sheet.format("How much does joining cost?", 600))
    assert statuses[1] == ("what-is-the-fee", "conflict")
    assert await desk.upload("faq.csv", "question,answer\nAre dogs welcome?,Yes") == [
        ("is-there-parking", "conflict")
    ]
    assert len(await desk.live()) == 2


async def test_renumbered_rows_keep_their_own_settings(desk):
    await desk.upload("faq.csv", "id,question,answer\n1,When is the picnic?,On Sunday")
    await desk.edit("1", public=True)
    sheet = "id,question,answer\n1,What does our clerk earn?,18000\n2,When is the picnic?,On Sunday"
    assert await desk.upload("faq.csv", sheet) == [("1-2", "created"), ("1", "unchanged")]
    assert not (await desk.text("1-2"))["public"]


async def test_a_restored_article_still_follows_its_file_and_its_place_is_kept(desk, admin):
    await desk.upload("picnic.md", PICNIC)
    await desk.delete("picnic")
    assert await desk.upload("picnic.txt", "Bring your own plate.") == [("picnic-2", "created")]
    new = {"texts": [FEES | {"id": "picnic", "language": "en"}]}
    assert (await admin.request("PUT", "/admin/articles/picnic", json=new)).status_code == 409
    await admin.post("/admin/articles/picnic/restore")
    assert (await desk.text("picnic"))["origin"] == "picnic.md"
    assert await desk.upload("picnic.md", PICNIC.replace("Sunday", "Monday")) == [("picnic", "updated")]


async def test_restoring_does_not_double_a_text_that_was_added_again(desk, admin):
    await desk.send(FEES)
    await desk.delete("fees")
    await desk.send(FEES | {"id": "cost"})
    assert (await admin.post("/admin/articles/fees/restore")).status_code == 409


async def test_json_leaves_out_deleted_rows(desk, admin):
    rows = [FEES | {"deleted_at": None}, {"id": "old", "deleted_at": "2026-01-01T00:00:00Z"}]
    reply = (await admin.post("/ingest", {"articles": rows})).json()
    assert (list(await desk.live()), reply["warnings"]) == (["fees"], ["Left out as deleted: entry 2."])
    assert (await admin.post("/ingest", {"articles": [None]})).status_code == 400


@pytest.mark.parametrize("seed", range(4))
async def test_in_any_order_an_import_replaces_no_edit_and_a_repeat_changes_nothing(desk, admin, seed):
    pick = random.Random(seed).choice
    sources = [
        ("picnic.md", PICNIC + " Bring ₹{}."),
        ("picnic.md", SALARIES + " Or ₹{}."),
        ("copy.md", PICNIC + " Bring ₹{}."),
        ("stated.md", "---\nid: picnic\n---\nIt costs ₹{}."),
        ("faq.csv", "question,answer\nPicnic,It costs ₹{}.\nWhere is it?,At the lake"),
        ("faq.csv", "question,answer\nWhat does the picnic cost?,It costs ₹{}."),
    ]
    for step in range(30):
        before = await desk.live()
        match pick(["import"] * 3 + ["edit", "delete", "restore", "choose"]):
            case "import":
                name, text = pick(sources)
                text = text.format(pick([100, 200]))
                await desk.upload(name, text)
                after = await desk.live()
                assert all(after.get(id) == words for id, words in before.items() if "Edit" in words)
                assert {status for _, status in await desk.upload(name, text)} <= {"unchanged", "conflict"}
                assert await desk.live() == after
            case "edit" if before:
                await desk.edit(pick(sorted(before)), content=f"Edit {step}.")
            case "delete" if before:
                await desk.delete(pick(sorted(before)))
            case "restore":
                assert (await admin.post("/admin/articles/picnic/restore")).status_code in (200, 404, 409)
            case "choose" if conflicts := await desk.conflicts():
                assert await desk.choose(pick(["desk", "source", "both"]), pick(conflicts)) in (204, 400)
