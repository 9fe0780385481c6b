import json
from uuid import uuid4

import pytest

from tests import desk
from tests.mailboxes import signed_in, standing


async def listed(helpdesk):
    return [json.loads(line) for line in (await helpdesk("members", "list", "--json"))[1].splitlines()]


async def test_the_first_admin_gets_the_role_on_signing_in_by_mail(helpdesk, client):
    assert (await helpdesk("members", "add", "lal@example.org", "--role", "admin"))[0] == 0
    id = uuid4()
    admin = desk.Person(client, id, desk.token(id, email="Lal@example.org", amr=[{"method": "otp"}]))
    assert (await admin.get("/admin/articles")).status_code == 200


async def test_only_the_given_fields_change_and_none_clears_one(helpdesk):
    await helpdesk("members", "add", "lal@example.org", "--name", "none", "--plan", "paid", "--role", "admin")
    await helpdesk("members", "set", "LAL@example.org", "--paid-until", "2031-03-31", "--role", "none")
    [member] = await listed(helpdesk)
    assert [member[name] for name in ("name", "plan", "paid_until", "role")] == [
        "none",
        "paid",
        "2031-03-31",
        None,
    ]


async def test_importing_a_list_twice_adds_nobody_twice(helpdesk, tmp_path):
    (tmp_path / "members.csv").write_text("Email,Name,Plan\na@example.org,A,paid\nb@example.org,B,free\n")
    for _ in range(2):
        assert await helpdesk("members", "import", tmp_path / "members.csv") == (0, "Members saved: 2\n")
    assert [member["plan"] for member in await listed(helpdesk)] == ["paid", "free"]


async def test_erasing_needs_confirmation(helpdesk, free):
    assert (await helpdesk("members", "erase", free.id))[0] == 1
    assert len(await listed(helpdesk)) == 1
    assert (await helpdesk("members", "erase", free.id, "--yes"))[0] == 0
    assert await listed(helpdesk) == []


async def test_a_name_cannot_control_the_terminal(helpdesk, person):
    await person(name="\x1b[2JLal\nadmin")
    output = (await helpdesk("members", "list"))[1]
    assert ("\x1b" in output, len(output.splitlines())) == (False, 2)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "nobody"], "not an e-mail address"),
        (["add", "a@example.org", "--paid-until", "31/03/2031"], "a date like"),
        (["add", "a@example.org", "--paid-until", "0"], "a date like"),
        (["add", "a@example.org", "--region", "moon"], "regions"),
        (["set", "a@example.org", "--plan", "paid"], "no member"),
        (["import", "missing.csv"], "missing.csv: No such file"),
    ],
)
async def test_bad_input_is_one_line_and_changes_nothing(helpdesk, words, cause):
    status, output = await helpdesk("members", *words)
    assert (status, cause in output, output.count("\n")) == (1, True, 1), output
    assert await listed(helpdesk) == []


async def test_a_role_set_by_address_needs_the_mailbox_and_one_set_by_id_does_not(helpdesk, client):
    member = signed_in(client, "lal@example.org", "password")
    await standing(member)
    await helpdesk("members", "set", "lal@example.org", "--role", "admin")
    assert await standing(member) == (None, False)
    await helpdesk("members", "add", "lal@example.org", "--role", "admin", "--id", member.id)
    assert await standing(member) == ("admin", False)


async def test_adding_a_known_address_replaces_nothing(helpdesk):
    await helpdesk("members", "add", "lal@example.org", "--name", "Lal")
    assert (await helpdesk("members", "add", "lal@example.org", "--plan", "paid"))[0] == 0
    status, output = await helpdesk("members", "add", "lal@example.org", "--name", "Zara", "--plan", "free")
    assert (status, "name and plan" in output) == (1, True)
    await helpdesk("members", "add", "lal@example.org", "--id", uuid4())
    assert [(member["name"], member["plan"]) for member in await listed(helpdesk)] == [("Lal", "paid")]


async def test_importing_a_list_again_undoes_nothing_that_was_changed_since(
    helpdesk, tmp_path, client, admin
):
    async def load(row, *options):
        (tmp_path / "members.csv").write_text(f"Email,Name,Plan,Expires,Role\n{row}\n")
        return await helpdesk("members", "import", tmp_path / "members.csv", *options)

    async def lal():
        [member] = [each for each in await listed(helpdesk) if each["id"] != str(admin.id)]
        return [member[name] for name in ("email", "name", "paid_until", "role")]

    await load("old@example.org,Lal,paid,2040-01-31,admin")
    await helpdesk("members", "set", "old@example.org", "--paid-until", "2042-01-31", "--role", "none")
    [found] = (await admin.get("/admin/members", search="old@")).json()["members"]
    await admin.post("/admin/members", {"id": found["id"], "email": "new@example.org"})
    await standing(signed_in(client, "new@example.org"))

    status, output = await load("old@example.org,Lala,paid,2040-01-31,admin")
    assert (status, output.count("Left as changed")) == (0, 2)
    assert await lal() == ["new@example.org", "Lala", "2042-01-31", None]
    status, output = await load("old@example.org,Lal,paid,2041-01-31,")
    assert (status, "2042-01-31 here, 2041-01-31 in the file" in output) == (1, True)
    await load("old@example.org,Lal,paid,2041-01-31,", "--replace")
    assert await lal() == ["new@example.org", "Lal", "2041-01-31", None]
