"""What an admin saves or ticks off is what they were looking at."""

from datetime import timedelta

from playwright.async_api import expect

from tests.browser.member import button


async def test_an_older_tab_brings_back_no_emergency_number(visit, admin):
    police = {"label": {"en": "Police"}, "phone": "100", "emergency": True}
    office = {"label": {"en": "Office"}, "phone": "080 1111"}
    await admin.request("PUT", "/admin/contacts", json={"contacts": [police, office]})
    page = await visit("/admin#/contacts", admin)
    await expect(button(page, "Remove")).to_have_count(1)
    await admin.request("PUT", "/admin/contacts", json={"contacts": [office, police | {"phone": "112"}]})

    await button(page, "Edit").last.click()
    await page.get_by_label("Phone").fill("080 2222")
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog")).to_contain_text("changed elsewhere")
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    contacts = (await admin.get("/admin/contacts")).json()["contacts"]
    assert [contact["phone"] for contact in contacts] == ["080 2222", "112"]


async def test_feedback_is_never_marked_as_reviewed_unread(visit, admin, free, clock):
    async def correct(answer, text):
        await free.request(
            "PUT", f"/chat/messages/{answer['message_id']}/feedback", json={"correction": text}
        )

    first, second = await free.ask("Hello"), await free.ask("Hello")
    await correct(first, "One")
    await correct(second, "Two")
    page = await visit("/admin#/feedback", admin)
    place = await button(page, "Mark as reviewed").first.bounding_box()
    await page.clock.pause_at(clock() + timedelta(minutes=1))  # However slowly they come, it is a double tap.
    for _tap in range(2):
        await page.mouse.click(place["x"] + 10, place["y"] + 10)
        await expect(page.get_by_text("Marked as reviewed.")).to_be_visible()
    await page.clock.resume()
    await expect(page.locator(".row blockquote")).to_have_text(["One"])

    await correct(first, "One, and more")
    await button(page, "Mark as reviewed").click()
    await expect(page.locator(".row blockquote")).to_have_text(["One, and more"])
    assert (await admin.get("/admin/inbox")).json()["feedback"] == 1


async def test_adding_a_known_address_says_who_has_it(visit, admin, person):
    member = await person(name="Zara", email="zara@example.org", plan="paid")
    page = await visit("/admin#/members", admin)
    await button(page, "Add member").click()
    await page.get_by_label("E-mail", exact=True).fill("zara@example.org")
    await page.get_by_label("Plan").select_option("Free")
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog")).to_contain_text("already listed, as Zara")
    assert (await member.get("/chat/me")).json()["paid"]
