"""Search, notes, saved replies, passages, drafts and translations, as a volunteer uses them."""

from uuid import uuid4

import pytest

from functions.admin.handover import conversation_search
from shared.features import status
from tests.stand_ins.gemini import Act, says

pytestmark = pytest.mark.usefixtures("articles")


@pytest.fixture
async def volunteer(person):
    return await person(name="Mawii", role="volunteer")


def case(member):
    return f"/admin/conversations/{member.conversation}"


@pytest.mark.parametrize("latest", [1, 1500])
async def test_any_words_of_any_message_find_a_conversation(
    services, person, free, volunteer, escalate, monkeypatch, latest
):
    monkeypatch.setattr(conversation_search, "_LATEST", latest)
    member = await person(name="Lalṭanpuii", plan="paid")
    await member.ask("Hello")
    await member.ask("Ka pa chu kum tam tak kal ta khân Bangalore-ah a awm a, ṭanpuina ₹12,500 kan dil a")
    await volunteer.post(f"{(await escalate(member))['path']}/reply", {"message": "Refund by UPI, ref MV82."})
    await free.ask("Hello, tanpuina a awm em? मदद चाहिए")

    async def found(search, **query):
        page = (await volunteer.get("/admin/conversations", search=search, **query)).json()
        return [each["preview"] for each in page["conversations"]]

    assert await found("12500") == ["… a awm a, ṭanpuina ₹12,500 kan dil a"]
    assert await found("mv-82 REFU") == ["Refund by UPI, ref MV82."]
    for search, count in {"ṭanpuina": 2, "tanpuina": 2, "upi khan": 1, "laltan": 1, "मदद": 1}.items():
        assert len(await found(search)) == count, search
    for search in ("upi zebra", "'", "\\", "a:* | !zebra &", "%"):
        assert await found(search) == [], search
    assert await found("tanpuina", limit=1, offset=1) == (await found("tanpuina"))[1:]
    assert len(await found("tanpuina", member=str(free.id))) == 1

    await services.db.run("delete from helpdesk.messages where role = 'staff'")
    assert (len(await found("upi")), len(await found("khan"))) == (0, 1)


async def test_a_note_reaches_only_staff_and_goes_with_the_member(gemini, services, paid, volunteer, admin):
    await paid.ask("How much is membership?")
    note, again = {"content": "Zzsecret owes two years"}, {"Idempotency-Key": "one"}
    for _ in range(2):
        await admin.post(f"{case(paid)}/notes", note, headers=again)
    [saved] = (await volunteer.get(case(paid))).json()["notes"]
    assert (saved["author"], saved["content"]) == ("Desk Admin", note["content"])
    assert (await volunteer.request("DELETE", f"/admin/notes/{saved['id']}")).status_code == 404
    assert (await paid.post(f"{case(paid)}/notes", note)).status_code == 403
    assert (await admin.post(f"/admin/conversations/{uuid4()}/notes", note)).status_code == 404

    await paid.ask("When is the office open?")
    await volunteer.post(f"{case(paid)}/draft")
    assert len(gemini.generations) == 3
    assert "Zzsecret" not in f"{gemini.generations} {await paid.messages()}"
    await admin.request("DELETE", f"/admin/members/{paid.id}")
    for table in ("notes", "conversation_words"):
        assert not await services.db.all(f"select 1 from helpdesk.{table}")


async def test_saved_replies_are_shared_and_a_stale_edit_is_refused(volunteer, admin):
    reply = (await volunteer.post("/admin/saved-replies", {"title": "Thanks", "content": "Ka lawm e"})).json()
    path = f"/admin/saved-replies/{reply['id']}"
    assert (await admin.post("/admin/saved-replies", {"title": "thanks", "content": "x"})).status_code == 400
    assert (await admin.request("PUT", path, json=reply | {"content": "Kan lawm e"})).status_code == 200
    assert (await volunteer.request("PUT", path, json=reply)).status_code == 409
    [kept] = (await volunteer.get("/admin/saved-replies")).json()["replies"]
    assert kept["content"] == "Kan lawm e"
    await volunteer.request("DELETE", path)
    assert (await admin.get("/admin/saved-replies")).json()["replies"] == []


async def test_passages_are_those_the_member_may_read_in_their_language(services, paid, volunteer):
    async def passages(words=""):
        found = (await volunteer.post(f"{case(paid)}/passages", {"words": words})).json()
        return [each["passage"] for each in found["passages"]]

    await paid.ask("Kum khat member fee chu engzat nge a nih?")
    assert (await passages())[0].startswith("Kum khat")
    assert (await passages("annual membership"))[0].startswith("Kum khat")
    assert "Saturdays" in (await passages("office hours"))[0]
    assert not (await volunteer.get(case(paid))).json()["has_model"]
    assert (await volunteer.post(f"{case(paid)}/draft")).json()["error"]["code"] == "no_model"
    await services.db.run("update helpdesk.members set guest = true where id = %s", [paid.id])
    assert await passages("office hours") == []


async def test_a_draft_is_checked_counted_and_not_sent(gemini, services, paid, volunteer, escalate, limits):
    await paid.ask("Hello")
    await escalate(paid, "How much is annual membership?")
    before = await paid.messages(), await paid.used()
    gemini.script = [says("It costs ₹700 a year."), says("It costs ₹500 a year.")]
    draft = (await volunteer.post(f"{case(paid)}/draft")).json()
    assert (draft["content"], draft["sources"][0]["id"]) == ("It costs ₹500 a year.", "fees")
    assert (await paid.messages(), await paid.used()) == before

    gemini.usually = says("", answered=False)
    assert (await volunteer.post(f"{case(paid)}/draft")).status_code == 409
    spent = await status.tokens_today(services)
    assert spent > 0
    limits(tokens_per_day=spent)
    assert (await volunteer.post(f"{case(paid)}/draft")).json()["error"]["code"] == "no_model"


async def test_a_translation_is_counted_and_names_figures_that_it_made_up(gemini, services, paid, volunteer):
    await paid.ask("Member fee ₹500 ka pe tawh em?")
    path = f"/admin/messages/{(await paid.messages())[0]['id']}/translation"
    before = await status.tokens_today(services)
    gemini.script = [Act({"translation": f"Have I paid the ₹{fee} fee?"}) for fee in (500, 900)]
    assert (await volunteer.post(path)).json() == {
        "translation": "Have I paid the ₹500 fee?",
        "unconfirmed": [],
    }
    assert (await volunteer.post(path)).json()["unconfirmed"] == ["₹900"]
    assert await status.tokens_today(services) > before
    gemini.usually = Act(status=503)
    assert (await volunteer.post(path)).status_code == 503
