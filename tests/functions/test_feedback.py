async def give(member, message_id, **fields):
    return await member.request("PUT", f"/chat/messages/{message_id}/feedback", json=fields)


async def listed(admin, show="all"):
    return (await admin.get("/admin/feedback", show=show)).json()["feedback"]


async def test_a_thumb_and_a_correction_change_apart_and_can_be_taken_back(free, admin, articles):
    answer = (await free.ask("How much is annual membership?"))["message_id"]
    await give(free, answer, correction="It is ₹600 now")
    await give(free, answer, helpful=False)
    assert (await free.messages())[-1]["feedback"] == {"helpful": False, "correction": "It is ₹600 now"}
    [row] = await listed(admin)
    assert (row["question"], row["sources"][0]["id"]) == ("How much is annual membership?", "fees")
    await give(free, answer, helpful=None, correction=" ")
    assert await listed(admin) == []


async def test_feedback_waits_for_review_again_when_it_changes(free, admin):
    answer = (await free.ask("Hello"))["message_id"]
    await give(free, answer, helpful=False)
    [row] = await listed(admin, "to_review")
    await admin.post(f"/admin/feedback/{row['id']}/review")
    assert await listed(admin, "to_review") == []
    await give(free, answer, correction="And another thing")
    assert (await admin.get("/admin/inbox")).json()["feedback"] == 1


async def test_only_ones_own_answers_take_feedback(free, paid):
    answer = (await free.ask("Hello"))["message_id"]
    assert (await give(paid, answer, helpful=True)).status_code == 404
    assert (await give(free, (await free.messages())[0]["id"], helpful=True)).status_code == 404
    assert (await give(free, answer, correction="x" * 2001)).status_code == 400


async def test_a_correction_that_came_after_the_list_was_read_is_not_marked_as_reviewed(free, admin):
    answer = (await free.ask("Hello"))["message_id"]
    await give(free, answer, helpful=False)
    [seen] = await listed(admin, "to_review")
    await give(free, answer, correction="The fee has changed")
    path = f"/admin/feedback/{seen['id']}/review"
    assert (await admin.post(path, {"created_at": seen["created_at"]})).status_code == 409
    [latest] = await listed(admin, "to_review")
    assert (await admin.post(path, {"created_at": latest["created_at"]})).status_code == 204
