"""What a member is shown is what was written."""

from playwright.async_api import expect

from shared.knowledge import store
from tests.browser.member import ask, saved
from tests.knowledge import article

RULES = "These rules were changed:\n\n3. Quiet after ten.\n8. Guests sign the book.\n115. Smoking is fined."
COURT = "The badminton court costs ~~₹120~~ ₹180 an hour. ~~Rackets are free. Shuttles are too.~~"


async def test_stars_numbers_and_struck_text_in_quotes_and_staff_replies(visit, services, paid, admin):
    await store.save(
        services,
        [
            article("pay", "To pay without internet, dial *99*1*3#.", "Paying without internet"),
            article("rules", RULES, "Rules changed this year"),
            article("court", COURT, "Badminton court"),
        ],
    )
    page = await visit("/", paid)
    await expect(await ask(page, "How do I pay without internet?")).to_contain_text("dial *99*1*3#.")
    await expect(page.locator(".message.assistant").get_by_role("link")).to_have_count(1)
    rules = await ask(page, "Which rules were changed this year?")
    await expect(rules.locator("ol")).to_have_attribute("start", "3")
    assert await rules.locator("ol li[value]").evaluate_all("(all) => all.map((li) => li.value)") == [8, 115]

    court = await ask(page, "How much is the badminton court?")
    await expect(court.locator(".prose")).to_have_text("The badminton court costs ₹180 an hour.")
    await court.get_by_role("button", name="Badminton court").click()
    await expect(page.get_by_role("dialog").locator("s").first).to_have_text("₹120")

    await saved(paid)
    await paid.post("/chat/escalate", {"conversation_id": paid.conversation, "reason": "My dues"})
    (escalation,) = (await admin.get("/admin/escalations")).json()["escalations"]
    reply = "You owe 500*2 - 500*1. See rules\n\n3. Quiet\n15. Smoking"
    await admin.post(f"/admin/escalations/{escalation['id']}/reply", {"message": reply})
    await page.reload()
    await expect(page.locator(".message.staff")).to_contain_text("500*2 - 500*1")
    await expect(page.locator(".message.staff li").last).to_have_attribute("value", "15")
    await expect(page.locator(".message.user a")).to_have_count(0)
