URGENT = "I want to kill myself"


async def test_open_escalations_come_first_by_priority_and_wait_and_can_be_narrowed(person, admin, escalate):
    paths = {reason: (await escalate(await person(plan="paid"), reason))["path"] for reason in "abcd"}
    await admin.post(f"{paths['a']}/resolve")
    await admin.post(f"{paths['b']}/acknowledge")
    await admin.request("PATCH", paths["d"], json={"priority": 1})

    async def listed(**query):
        page = (await admin.get("/admin/escalations", **query)).json()
        return "".join(each["reason"] for each in page["escalations"]), page["next_offset"]

    assert await listed() == ("dbca", None)
    assert [await listed(limit=3), await listed(limit=3, offset=3)] == [("dbc", 3), ("a", None)]
    for query, reasons in (
        ({"status": "open"}, "dbc"),
        ({"status": "pending"}, "dc"),
        ({"status": "resolved"}, "a"),
        ({"priority": 1}, "d"),
        ({"assigned_to": str(admin.id)}, "b"),
        ({"status": "open", "assigned_to": "nobody"}, "dc"),
    ):
        assert (await listed(**query))[0] == reasons, query
    assert (await admin.get("/admin/escalations", status="any")).status_code == 400


async def test_an_urgent_conversation_is_listed_until_staff_deal_with_it(paid, admin, escalate, clock):
    async def urgent():
        return (await admin.get("/admin/conversations", urgent=True)).json()["conversations"]

    await paid.ask(URGENT)
    await paid.ask("Hello")
    [seen] = await urgent()
    assert seen["preview"] == URGENT
    await escalate(paid)
    assert not await urgent()
    await paid.post(f"/chat/conversations/{paid.conversation}/resume")
    assert await urgent()

    await paid.ask(URGENT)
    await admin.post(f"/admin/conversations/{paid.conversation}/handled", seen)
    [newer] = await urgent()
    await admin.post(f"/admin/conversations/{paid.conversation}/handled", newer)
    assert not await urgent()


async def test_conversations_are_found_by_member_and_empty_ones_are_left_out(paid, free, admin):
    await paid.ask("Hello")
    await free.ask("Hello")
    await free.start()

    async def names(**query):
        return [
            each["member"]["name"]
            for each in (await admin.get("/admin/conversations", **query)).json()["conversations"]
        ]

    assert await names() == ["Free Member", "Paid Member"]
    assert await names(search=" pAID ") == await names(member=str(paid.id)) == ["Paid Member"]
    assert await names(search="%") == []
