import pytest

from tests.desk import Person
from tests.letters import FIELDS, at, attached, refusal, share, upload, write

pytestmark = pytest.mark.settings(HELPDESK_DESK="civic")


@pytest.fixture
async def writer(free):
    await write(free, **FIELDS)
    return free


@pytest.fixture
async def approved(writer, admin):
    id = (await share(writer)).json()["id"]
    assert (await admin.post(f"/admin/reports/{id}/approve")).status_code == 200
    return id


async def feed(client):
    return (await client.get("/map/reports")).json()["features"]


async def test_a_report_is_public_only_once_approved_and_names_nobody(writer, admin, client, services):
    await upload(writer)
    id = (await share(writer)).json()["id"]
    assert await feed(client) == []
    assert (await writer.post(f"/admin/reports/{id}/approve")).status_code == 403
    assert [report["id"] for report in (await admin.get("/admin/reports")).json()["reports"]] == [id]

    await admin.post(f"/admin/reports/{id}/approve")
    response = await client.get("/map/reports")
    assert response.headers["content-type"] == "application/geo+json"
    assert response.json()["features"] == [
        {
            "type": "Feature",
            "id": id,
            "geometry": {"type": "Point", "coordinates": [106.846, -6.209]},
            "properties": {"summary": "Rubbish in the river", "date": str(services.today)},
        }
    ]
    assert await services.db.value("select latitude::text from helpdesk.reports") == "-6.209"


@pytest.mark.parametrize(
    "fault", [{"consent": False}, {"consent": None}, {"latitude": None}, {"latitude": 91}, {"summary": " \n"}]
)
async def test_sharing_needs_consent_a_position_and_a_summary(writer, fault):
    assert refusal(await share(writer, **fault)) == (400, "invalid_request")
    assert (await attached(writer))["report"] is None


@pytest.mark.parametrize("summary", ["Seen by LALTANPUII RALTE.", "Ask free member"])
async def test_a_summary_that_names_its_sender_is_refused(writer, summary):
    assert refusal(await share(writer, summary=summary)) == (400, "report_names_you")


async def test_only_ones_own_finished_letter_can_be_shared(writer, paid):
    await write(paid, subject="Rubbish")
    assert refusal(await share(paid)) == (409, "letter_unfinished")
    paid.conversation = writer.conversation
    assert (await share(paid)).status_code == 404
    assert (await paid.request("DELETE", at(paid, "report"))).status_code == 404


async def test_a_retry_changes_nothing_and_a_new_text_needs_a_new_approval(writer, approved, admin, client):
    assert (await share(writer)).json()["status"] == "approved"
    assert (await share(writer, summary="Something else")).json()["status"] == "pending"
    assert (await admin.post(f"/admin/reports/{approved}/approve")).status_code == 404
    assert await feed(client) == []


@pytest.mark.parametrize("part", ["/report", "/letter", ""])
async def test_the_owner_can_take_it_off_the_map(writer, approved, client, part):
    await writer.request("DELETE", f"/chat/conversations/{writer.conversation}{part}")
    assert await feed(client) == []


async def test_staff_can_take_it_off_the_map(writer, approved, admin, client):
    await admin.post(f"/admin/reports/{approved}/reject")
    assert (await feed(client), (await attached(writer))["report"]["status"]) == ([], "rejected")


async def test_a_desk_without_a_map_has_no_feed(writer, client, switch_off):
    switch_off("map")
    assert ((await share(writer)).status_code, (await client.get("/map/reports")).status_code) == (404, 404)


async def test_an_admin_can_reword_a_summary_and_nobody_can_put_a_number_in_it(
    writer, approved, admin, client
):
    async def reword(summary):
        return await admin.request("PATCH", f"/admin/reports/{approved}", json={"summary": summary})

    for response in (await share(writer, summary="Call 0812-3456-7890"), await reword("Call 0812-3456-7890")):
        assert refusal(response) == (400, "report_personal")
        assert "0812-3456-7890" in response.json()["error"]["message"]
    assert (await reword("Litter by the bridge")).json()["status"] == "approved"
    assert (await feed(client))[0]["properties"]["summary"] == "Litter by the bridge"
    assert (await reword("From an older tab")).status_code == 404


async def test_a_guest_who_signs_in_keeps_everything_and_can_withdraw_their_report(client, free, paid, admin):
    started = (await client.post("/chat/start", json={"language": "en"})).json()
    guest = Person(client, None, started["guest_token"], started["conversation_id"])
    await guest.ask("What is the fine for dumping rubbish?")
    await upload(guest)
    await write(guest, **FIELDS)
    await admin.post(f"/admin/reports/{(await share(guest)).json()['id']}/approve")
    before = await attached(guest), await guest.messages()

    for token in ("nonsense", paid.token):
        assert (await free.post("/chat/guest", {"guest_token": token})).status_code == 404
    assert (await guest.post("/chat/guest", {"guest_token": guest.token})).status_code == 403
    for member in (free, free, paid):
        assert (await member.post("/chat/guest", {"guest_token": guest.token})).status_code == 204

    free.conversation = guest.conversation
    assert (await attached(free), await free.messages(), await free.used()) == (*before, 0)
    for other in (guest, paid):
        assert (await other.get("/chat/conversations")).json()["conversations"] == []
    await free.request("DELETE", at(free, "report"))
    assert await feed(client) == []
