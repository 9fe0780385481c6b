import asyncio
import re
from uuid import uuid4

import pytest

from infra.routes import ROUTES
from tests import desk
from tests.mailboxes import signed_in

GUARDED = [
    route
    for route in ROUTES
    if not route.page and (route.role in ("staff", "admin") or route.path.startswith("/admin"))
]


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_every_staff_route_refuses_everybody_else(client, free, paid, person, limits):
    limits(requests_per_minute=10_000)
    guest = desk.Person(client, None, (await client.post("/chat/start")).json()["guest_token"])
    claimant = desk.Person(client, None, desk.token(uuid4(), role="admin", app_metadata={"role": "admin"}))
    volunteer = await person(role="volunteer")
    assert len(GUARDED) > 25
    for route in GUARDED:
        path = re.sub(r"\{.*?\}", str(uuid4()), route.path)
        assert (await client.request(route.method, path)).status_code == 401, route
        for caller in (guest, free, paid, claimant):
            assert (await caller.request(route.method, path)).status_code == 403, route
        refused = (await volunteer.request(route.method, path)).status_code == 403
        assert refused == (route.role == "admin"), route


def test_volunteers_reach_only_the_inbox_and_conversations():
    inbox = ("escalations", "conversations", "notes", "messages", "saved-replies")
    for route in GUARDED:
        subject = route.path.split("/")[-1 if route.path == "/ingest" else 2]
        if route.role == "staff" and route.method != "GET":
            assert subject in inbox, route
        if subject in ("members", "contacts", "ingest"):
            assert route.role == "admin", route


async def test_the_last_admin_cannot_be_removed_demoted_or_erased(admin):
    awaited = {"name": "Mistyped", "email": "nobody@example.org", "role": "admin"}
    assert (await admin.post("/admin/staff", awaited)).json()["awaited"]
    demotion = {"name": "Desk Admin", "email": "admin@example.org", "role": "volunteer"}
    for response in (
        await admin.request("DELETE", f"/admin/staff/{admin.id}"),
        await admin.request("DELETE", f"/admin/members/{admin.id}"),
        await admin.post("/admin/staff", demotion),
    ):
        assert (response.status_code, response.json()["error"]["code"]) == (409, "last_admin")
    assert (await admin.get("/chat/me")).json()["role"] == "admin"


async def test_two_admins_cannot_remove_each_other_at_once(admin, on_call, services):
    await asyncio.gather(
        admin.request("DELETE", f"/admin/staff/{on_call.id}"),
        on_call.request("DELETE", f"/admin/staff/{admin.id}"),
    )
    assert await services.db.value("select count(*) from helpdesk.staff where role = 'admin'") == 1


async def test_appointing_a_member_keeps_their_plan_and_gives_the_role_at_once(admin, person, client):
    listed = await person(email="zara@example.org", plan="paid")
    member = signed_in(client, "zara@example.org", id=listed.id)
    appointment = {
        "name": "Zara",
        "email": "Zara@example.org",
        "role": "volunteer",
        "whatsapp": "+91 90000 11111",
    }
    saved = (await admin.post("/admin/staff", appointment)).json()
    assert (saved["id"], saved["whatsapp"]) == (str(member.id), "919000011111")
    assert (await member.get("/admin/inbox")).status_code == 200
    await admin.request("DELETE", f"/admin/staff/{member.id}")
    assert (await member.get("/admin/inbox")).status_code == 403
    assert (await member.get("/chat/me")).json()["paid"]


async def test_a_plan_changes_at_once_and_an_address_has_one_member(admin, free):
    assert (await admin.post("/admin/members", {"id": str(free.id), "plan": "paid"})).status_code == 200
    me = (await free.get("/chat/me")).json()
    assert (me["paid"], me["name"]) == (True, "Free Member")
    taken = await admin.post("/admin/members", {"id": str(free.id), "email": "admin@example.org"})
    assert taken.status_code == 409
    assert (await admin.post("/admin/members", {"id": str(uuid4()), "plan": "paid"})).status_code == 404


async def test_plans_from_host_tables_are_read_only(admin, free, services):
    await services.db.run(
        """create table public.profiles as table helpdesk.member_directory;
           create or replace view helpdesk.member_directory as table public.profiles"""
    )
    assert (await admin.get("/admin/members")).json()["read_only"]
    response = await admin.post("/admin/members", {"id": str(free.id), "plan": "paid"})
    assert response.json()["error"]["code"] == "read_only"


async def test_edited_contacts_reach_members_and_useless_ones_are_refused(admin, free):
    helpline = {"label": {"en": "Helpline"}, "phone": "080 1234", "emergency": True}
    for bad in ([], [{"label": {"en": "Nowhere"}}], [helpline | {"url": "javascript:alert(1)"}]):
        assert (await admin.request("PUT", "/admin/contacts", json={"contacts": bad})).status_code == 400
    assert (await admin.request("PUT", "/admin/contacts", json={"contacts": [helpline]})).status_code == 200
    assert "080 1234" in (await free.ask("I want to kill myself"))["content"]


async def test_an_address_in_a_host_table_earns_no_role(admin, free, services):
    await services.db.run(
        f"""create table public.profiles as table helpdesk.member_directory;
            create or replace view helpdesk.member_directory as table public.profiles;
            update public.profiles set email = 'next@example.org' where id = '{free.id}'"""
    )
    appointed = await admin.post(
        "/admin/staff", {"name": "Next", "email": "next@example.org", "role": "admin"}
    )
    assert appointed.json()["awaited"]
    assert (await free.get("/admin/inbox")).status_code == 403


async def test_contacts_from_an_older_tab_replace_nothing_and_an_emergency_number_always_stays(admin):
    async def save(**body):
        response = await admin.request("PUT", "/admin/contacts", json=body)
        return response.json().get("error", {}).get("code")

    older = (await admin.get("/admin/contacts")).json()
    helpline = {"label": {"en": "Helpline"}, "phone": "080 1234", "emergency": True}
    for _retry in range(2):
        assert await save(contacts=[helpline], version=older["version"]) is None
    assert await save(**older) == "changed"
    assert await save(contacts=[helpline | {"emergency": False}]) == "last_emergency_contact"
    [kept] = (await admin.get("/admin/contacts")).json()["contacts"]
    assert (kept["phone"], kept["emergency"]) == ("080 1234", True)
