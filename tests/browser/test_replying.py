from playwright.async_api import expect

from tests.browser.member import button
from tests.browser.screens import fits, submit
from tests.stand_ins.gemini import Act, says

OTHERS = """
with made as (
    insert into helpdesk.conversations (member_id, language, created_at, updated_at)
    select %s, 'en', now(), now() from generate_series(1, 45) returning id)
insert into helpdesk.messages (conversation_id, role, content, language, created_at)
select id, 'user', 'Engzât nge?', 'lus', now() from made
"""


async def test_a_volunteer_finds_a_conversation_replies_with_the_tools_and_returns_to_their_place(
    gemini, services, articles, visit, person, paid, free, accessible
):
    await paid.ask("Kum khat member fee chu engzât nge a nih?")
    await services.db.run(OTHERS, [free.id])
    page = await visit("/admin#/conversations", await person(name="Mawii", role="volunteer"))
    async with page.expect_response("**search=engzat*"):
        await page.get_by_role("searchbox").fill("engzat")
    await button(page, "Show more").click()
    row = page.get_by_role("link", name="Paid Member")
    await row.click()

    gemini.script = [Act({"translation": "How much is a year's fee?"}), says("Kum khat ₹500 a ni.")]
    await button(page, "Translate").click()
    await expect(page.locator(".translation")).to_contain_text("How much is a year's fee?")
    await page.get_by_label("Private note").fill("Paid in cash last year.")
    await button(page, "Add note").click()
    await expect(page.locator(".notes li")).to_contain_text("Mawii")

    reply = page.get_by_label("Reply", exact=True)
    await reply.fill("Chibai!")
    await button(page, "Saved replies").click()
    await button(page, "New saved reply").click()
    await page.get_by_label("Name").fill("Greeting")
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog")).to_have_count(1)
    await submit(page, "Insert")
    await button(page, "Draft").click()
    await expect(reply).to_have_value("Chibai!\n\nChibai!\n\nKum khat ₹500 a ni.")
    await button(page, "Find article").click()
    await page.get_by_label("Search the articles").fill("office hours")
    await expect(page.locator("dialog li").first).to_contain_text("Saturdays")
    await button(page, "Insert").first.click()
    await accessible(page)
    await fits(page)
    await button(page, "Take over and send").click()
    await expect(page.locator(".message.staff strong").last).to_have_text("Office hours")

    await page.get_by_role("link", name="Back").click()
    await expect(page.locator(".rows li")).to_have_count(46)
    await expect(page.locator(".rows li").last).to_be_in_viewport()
    await expect(page.get_by_role("searchbox")).to_have_value("engzat")


async def test_on_a_phone_a_new_request_opens_at_its_latest_message_with_its_reason_in_view(
    articles, visit, paid, admin, accessible
):
    id = (await paid.post("/chat/start", {})).json()["conversation_id"]
    for question in ["How much is annual membership?"] * 4 + ["When is the office open?"]:
        await paid.post("/chat/message", {"conversation_id": id, "message": question})
    await paid.post("/chat/escalate", {"conversation_id": id, "reason": "I paid twice."})
    page = await visit(f"/admin#/conversations/{id}", admin)
    await expect(page.locator(".messages > *").last).to_be_in_viewport(ratio=1)
    await expect(page.get_by_role("textbox", name="Reply")).to_be_in_viewport()
    pinned = page.get_by_role("button", name="I paid twice.")
    await expect(pinned).to_be_in_viewport()
    await fits(page)
    await accessible(page)
    await pinned.click()
    await expect(button(page, "Acknowledge")).to_be_in_viewport()
    await expect(pinned).to_be_hidden()
