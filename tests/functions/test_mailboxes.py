"""A role belongs to a mailbox, and a plan follows its member to a new address."""

import asyncio
from itertools import permutations

import pytest

from tests.mailboxes import signed_in, standing

OLD, NEW = "old@example.org", "new@example.org"


async def appoint(admin, email, role="admin", **fields):
    return await admin.post("/admin/staff", {"name": "Zara", "email": email, "role": role, **fields})


async def at(admin, email):
    return (await admin.get("/admin/members", search=email)).json()["members"]


@pytest.mark.parametrize("one_account", [True, False])
async def test_only_the_mailbox_gives_a_role_in_any_order_of_events(admin, client, one_account):
    for number, order in enumerate(permutations(["appointed", "owner", "other"])):
        email = f"chair{number}@example.org"
        owner = signed_in(client, email.upper())
        other = signed_in(client, email, "password", owner.id if one_account else None)
        for event in order:
            if event == "appointed":
                assert (await appoint(admin, email)).status_code == 200
            else:
                await standing(owner if event == "owner" else other)
        roles = [(await standing(each))[0] for each in (other, owner, other)]
        assert roles == [None, "admin", None], order
    assert [each["awaited"] for each in (await admin.get("/admin/staff")).json()["staff"]] == [False] * 7


async def test_a_code_that_may_have_come_by_sms_or_to_another_address_gives_no_role(admin, client):
    await appoint(admin, OLD)
    owner = signed_in(client, OLD, phone="")
    assert await standing(owner) == ("admin", False)
    assert await standing(signed_in(client, OLD, id=owner.id, phone="919000011111")) == (None, False)
    assert await standing(signed_in(client, NEW, id=owner.id)) == (None, False)
    assert await standing(signed_in(client, OLD, "magiclink", owner.id, phone="9190")) == ("admin", False)


@pytest.mark.parametrize("screen", ["staff", "members"])
@pytest.mark.parametrize("one_account", [True, False])
async def test_a_new_address_takes_the_role_and_the_plan(admin, client, screen, one_account):
    await admin.post("/admin/members", {"email": OLD, "plan": "paid"})
    await appoint(admin, OLD)
    old = signed_in(client, OLD)
    await old.ask("Hello")
    edit = {"id": str(old.id), "name": "Zara", "email": NEW, "role": "admin"}
    assert (await admin.post(f"/admin/{screen}", edit)).status_code == 200
    assert await standing(old) == (None, True)

    new = signed_in(client, NEW, id=old.id if one_account else None)
    assert await asyncio.gather(standing(new), standing(new)) == [("admin", True)] * 2
    assert [member["id"] for member in await at(admin, NEW)] == [str(new.id)]
    if not one_account:
        assert await standing(old) == (None, False)
        assert (await new.get("/chat/conversations")).json()["conversations"] == []
        assert len(await old.messages()) == 2


async def test_the_only_admin_cannot_move_the_role_to_an_address_that_may_be_mistyped(admin):
    edit = {"id": str(admin.id), "name": "Zara", "email": NEW, "role": "admin"}
    for screen in ("staff", "members"):
        assert (await admin.post(f"/admin/{screen}", edit)).json()["error"]["code"] == "last_admin"
    assert await standing(admin) == ("admin", False)


async def test_an_account_that_changes_its_address_keeps_its_plan_and_takes_that_mailbox_s_role(
    admin, client
):
    await admin.post("/admin/members", {"email": OLD, "plan": "paid"})
    await appoint(admin, OLD, "admin")
    await appoint(admin, NEW, "volunteer")
    member = signed_in(client, OLD)
    assert await standing(member) == ("admin", True)
    assert await standing(signed_in(client, NEW, "password", member.id)) == (None, True)
    assert await standing(signed_in(client, NEW, id=member.id)) == ("volunteer", True)
    assert [each["id"] for each in await at(admin, NEW)] == [str(member.id)]
    assert await standing(signed_in(client, OLD)) == ("admin", False)


async def test_adding_a_known_address_replaces_nothing(admin):
    zara = {"email": OLD, "name": "Zara", "plan": "paid", "paid_until": "2040-01-01"}
    id = (await admin.post("/admin/members", zara)).json()["id"]
    await appoint(admin, OLD, "volunteer", name="Sister Zara", whatsapp="+91 90000 11111")
    before = await at(admin, OLD)
    assert before[0]["name"] == "Zara"
    for response in (
        await admin.post("/admin/members", zara | {"name": "Mawia"}),
        await admin.post("/admin/members", zara | {"new": True, "paid_until": "2035-01-01"}),
        await admin.post("/admin/members", {"new": True, "email": OLD.upper(), "plan": "free"}),
        await appoint(admin, OLD, name="Mawia"),
    ):
        assert (response.status_code, response.json()["id"]) == (409, id)
    assert await at(admin, OLD) == before
    assert (await admin.post("/admin/members", zara | {"new": True, "paid_until": None})).status_code == 200
    assert (await admin.post("/admin/members", {"email": OLD, "plan": "free"})).status_code == 200
