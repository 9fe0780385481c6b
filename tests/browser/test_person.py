"""The member's side of a hand-over, and of a question that gets its answer later."""

from datetime import timedelta

from playwright.async_api import expect

from tests.browser.member import ask, button, saved, send


async def test_a_paid_member_talks_to_a_person_and_goes_back_to_the_assistant(
    visit, accessible, articles, paid, admin
):
    page = await visit(None, paid)
    await page.clock.install()
    await page.goto("/")
    offer = button(await ask(page, "Can I talk to someone?"), "Talk to a person")
    await offer.click()
    await page.get_by_label("What do you need help with?").fill("I paid twice.")
    await accessible(page)
    await button(page, "Send request").click()
    await expect(page.locator(".handover")).to_contain_text("Waiting for a person")
    await page.keyboard.press("Escape")
    await expect(page.locator(".message.system")).to_have_count(1)
    await expect(offer).to_be_hidden()

    (escalation,) = (await admin.get("/admin/escalations")).json()["escalations"]
    assert escalation["reason"] == "I paid twice."
    await admin.post(f"/admin/escalations/{escalation['id']}/reply", {"message": "I will refund it."})
    await page.clock.fast_forward(5000)
    await expect(page.locator(".message.staff")).to_contain_text("I will refund it.")
    await accessible(page)

    await send(page, "When will it arrive?")
    await expect(page.locator(".message.user:has-text('When will it arrive?') .meta p")).not_to_be_empty()
    await button(page, "Back to the assistant").click()
    await expect(page.locator(".handover")).to_be_empty()
    await expect(await ask(page, "When is the office open?")).to_contain_text("Saturdays")
    roles = await page.locator(".message").evaluate_all("(all) => all.map((each) => each.classList[1])")
    assert roles == [role for role, _ in await saved(paid)]


async def test_a_free_member_is_offered_the_upgrade_and_the_contacts(visit, accessible, free):
    page = await visit("/", free)
    await expect(page.get_by_text("5 of 5 messages left")).to_be_visible()
    await button(page, "Talk to a person").click()
    dialog = page.get_by_role("dialog")
    await expect(dialog.get_by_role("link")).to_have_text(["Upgrade", "112", "office@bma.example.org"])
    await accessible(page)


async def test_whoever_asked_in_vain_sees_once_that_there_is_now_an_answer(
    visit, accessible, articles, free, admin
):
    question = "What are the dues?"
    assert not (await free.ask(question))["answered"]
    (gap,) = (await admin.get("/admin/gaps")).json()["gaps"]
    (asked,) = (await admin.get(f"/admin/gaps/{gap['id']}")).json()["asked"]
    await admin.post(
        "/admin/lessons", {"article_id": "fees", "questions": [asked["id"]], "phrasings": [question]}
    )
    page = await visit("/", free)
    card = page.get_by_role("button", name="There is now an answer")
    await expect(card).to_contain_text(question)
    await accessible(page)
    async with page.expect_response(lambda response: response.request.method == "DELETE"):
        await card.click()
    await expect(page.get_by_role("dialog")).to_contain_text("₹500")
    assert (await free.get("/chat/answers")).json()["answers"] == []


async def test_an_admin_opens_it_to_all_members_and_sets_office_hours(
    visit, accessible, services, admin, free
):
    console = await visit("/admin#/settings", admin)
    await console.get_by_role("link", name="Talking to a person").click()
    await console.get_by_label("Who may ask for a person").select_option("All members")
    await button(console, "Add hours").click()
    day = f"{services.today + timedelta(days=2):%A}"
    for end in ("From", "To"):
        await console.get_by_role("combobox", name=end, exact=True).select_option(day)
    await console.get_by_label("Closes").fill("05:00")
    await button(console, "Save").click()
    await expect(console.locator("form > .problem")).to_contain_text("ends before it begins")
    await console.get_by_label("Closes").fill("17:00")
    await button(console, "Save").click()
    await expect(console.get_by_text("Saved.")).to_be_visible()
    await console.reload()
    await expect(console.get_by_label("Closes")).to_have_value("17:00")
    await accessible(console)

    page = await visit("/", free)
    await button(page, "Talk to a person").click()
    await expect(page.get_by_role("dialog")).to_contain_text(f"back on {day}")
    await button(page, "Send request").click()
    await expect(page.locator(".handover")).to_contain_text("Waiting for a person")
