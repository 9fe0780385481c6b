"""The console's articles, gaps and dashboard, on a phone unless a test says otherwise."""

import pytest
from playwright.async_api import expect

from shared.knowledge import store
from shared.knowledge.article import Article
from tests.browser.member import button
from tests.browser.screens import DESKTOP, fits, submit

pytestmark = pytest.mark.usefixtures("articles")

MARKUP = '<img src="http://outside.example/x"><script>alert(1)</script>'


@pytest.fixture
def sound(accessible):
    async def check(page):
        await accessible(page)
        await fits(page)

    return check


def box(page, name, language="en"):
    return page.locator(f"[name={name}-{language}]")


async def save(page):
    await button(page, "Save").click()
    await expect(page.locator(".save-bar [role=status]")).to_have_text("Saved")


async def test_a_new_article_survives_a_reload_and_is_found(visit, admin, services, sound):
    page = await visit("/admin#/articles", admin)
    await page.get_by_role("link", name="New article").click()
    await box(page, "title").fill("Office")
    await box(page, "content").fill(f"Park **behind** the hall. {MARKUP}")
    await page.get_by_label("Category").select_option("contact")
    await page.reload()
    await button(page, "Preview").first.click()
    await expect(page.locator(".preview strong")).to_have_text("behind")
    await sound(page)
    await save(page)
    [text] = await store.get(services, "office-2")
    assert (text.language, text.category) == ("en", "contact")

    await page.get_by_role("link", name="Back").click()
    await page.get_by_label("Search articles").fill("behind")
    await expect(page.locator(".rows > li")).to_have_count(1)
    await sound(page)
    await page.get_by_role("link", name="Try a question").click()
    await page.get_by_label("Question", exact=True).fill("Can I park behind the hall?")
    await page.keyboard.press("Enter")
    await expect(page.locator("ol.rows > li").first).to_contain_text("1. Office")
    await expect(page.get_by_text("% sure")).to_be_visible()
    await sound(page)


@pytest.mark.settings(HELPDESK_DEMO="1")
async def test_a_draft_survives_a_lost_connection_and_an_expired_sign_in(visit, services):
    page = await visit("/admin#/articles/edit/office")
    await page.locator(".sign-in button[value=admin]").click()
    await box(page, "content").fill("Open on Sundays.")
    await page.route("**/admin/articles/office*", lambda route: route.abort(), times=1)
    await button(page, "Save").click()
    await expect(page.locator(".save-bar .problem")).not_to_be_empty()

    await page.route("**/admin/articles/office*", lambda route: route.fulfill(status=401, json={}), times=1)
    await button(page, "Save").click()
    await page.locator(".sign-in button[value=admin]").click()
    await expect(page.locator(".save-bar [role=status]")).to_have_text("Saved")
    assert (await store.get(services, "office"))[0].content == "Open on Sundays."


async def test_two_admins_editing_at_once_lose_nothing(visit, admin, services, sound):
    one, other = [await visit("/admin#/articles/edit/office", admin) for _ in range(2)]
    await box(one, "title").fill("Opening times")
    await box(other, "content").fill("Open on Sundays.")
    await save(one)
    await save(other)
    [text] = await store.get(services, "office")
    assert (text.title, text.content) == ("Opening times", "Open on Sundays.")

    await box(one, "content").fill("Open on Mondays.")
    await button(one, "Save").click()
    await expect(one.locator(".clash mark")).to_have_text("Open on Sundays.")
    await one.reload()
    await expect(one.locator(".clash")).to_be_visible()
    await expect(box(one, "content")).to_have_value("Open on Mondays.")
    await sound(one)
    await button(one, "Keep mine").click()
    await save(one)
    assert (await store.get(services, "office"))[0].content == "Open on Mondays."

    await button(one, "History").click()
    await one.get_by_role("dialog").locator(".row").first.click()
    await sound(one)
    await submit(one, "Restore")
    await expect(box(one, "content")).to_have_value("Open on Sundays.")


async def test_the_other_language_is_flagged_and_a_deletion_can_be_undone(visit, admin, sound):
    page = await visit("/admin#/articles/edit/fees", admin, viewport=DESKTOP)
    await box(page, "content").fill("It is ₹600.")
    await save(page)
    await expect(page.locator(".callout")).to_contain_text("Mizo text is not in use")
    await sound(page)
    await button(page, "It is still right").click()
    await expect(page.locator(".callout")).to_have_count(0)

    await button(page, "Delete").click()
    await submit(page, "Delete")
    await page.get_by_role("link", name="Deleted articles").click()
    await expect(button(page, "Restore")).to_be_visible()
    await sound(page)
    await button(page, "Restore").click()
    await expect(box(page, "content")).to_have_value("It is ₹600.")
    await expect(box(page, "title", "lus")).to_have_value("Member fee")


async def test_a_dropped_folder_is_imported_with_a_result_for_each_file(visit, admin, tmp_path, sound):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/parking.md").write_text("# Parking\n\nPark behind the hall.")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    page = await visit("/admin#/articles", admin)
    await expect(page.get_by_text("3 articles")).to_be_visible()
    session = await page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        await session.send("Input.dispatchDragEvent", {"type": step, "x": 100, "y": 400, "data": data})
    await expect(page.get_by_text("1 file imported, 1 refused.")).to_be_visible()
    await expect(page.locator("li.row")).to_contain_text(["broken.pdf", "notes/parking.md1 new"])
    await expect(page.get_by_text("4 articles")).to_be_visible()
    await sound(page)

    await button(page, "Close").click()
    await page.locator("[type=file]").set_input_files(tmp_path / "broken.pdf")
    await expect(page.get_by_text("0 files imported, 1 refused.")).to_be_visible()


async def test_a_gap_becomes_an_article_with_an_approved_wording(visit, admin, free, paid, sound):
    await free.ask("Is there a hostel for students?")
    await paid.ask("student hostel for Zothan?")
    await admin.ask(MARKUP)
    page = await visit("/admin#/gaps", admin)
    await expect(page.locator(".rows > li")).to_contain_text(["2 people", MARKUP])
    await sound(page)
    await page.get_by_role("link", name="hostel").click()
    await page.get_by_label("Phrasing 2").fill("student hostel?")
    await button(page, "Write a new article").click()
    await expect(box(page, "title")).to_have_value("Is there a hostel for students?")
    await box(page, "content").fill("The hostel has 20 beds.")
    await button(page, "Save").click()

    await expect(page.get_by_role("radio", name="Is there a hostel")).to_be_checked()
    await expect(page.get_by_label("Phrasing 2")).to_have_value("student hostel?")
    await page.get_by_text("Write a wording").click()
    await page.get_by_label("English wording").fill("Yes, with 30 beds.")
    await button(page, "Publish").click()
    await expect(page.locator(".save-bar .problem")).to_contain_text("does not say 30")
    await sound(page)
    await page.get_by_label("English wording").fill("Yes, with 20 beds.")
    await button(page, "Publish").click()
    await expect(page.locator(".toast")).to_contain_text("2 people will see")
    await free.ask("Student hostel")
    assert (await free.messages())[-1]["content"] == "Yes, with 20 beds."

    await button(page, "Answered").click()
    await page.get_by_role("link", name="Article", exact=True).click()
    await box(page, "content").fill("The hostel has 20 beds and a garden.")
    await save(page)
    await expect(page.get_by_text("Suspended", exact=True)).to_be_visible()
    await button(page, "Review").click()
    await sound(page)
    await submit(page, "Approve")
    await expect(page.get_by_text("In use")).to_be_visible()


async def test_a_staff_reply_opens_as_a_draft_article(visit, admin, paid):
    await paid.ask("Can I hire the hall?")
    escalation = (await paid.post("/chat/escalate", {"conversation_id": paid.conversation})).json()
    await admin.post(
        f"/admin/escalations/{escalation['escalation_id']}/reply", {"message": "Yes, on Sundays."}
    )
    page = await visit(f"/admin#/conversations/{paid.conversation}", admin)
    await page.locator("a[href^='#/gaps/reply/']").click()
    await button(page, "Write a new article").click()
    await expect(box(page, "content")).to_have_value("Yes, on Sundays.")
    await button(page, "Save").click()
    await button(page, "Publish").click()
    await expect(page.locator(".toast")).to_contain_text("1 person will see")


async def test_the_dashboard_charts_a_period_and_exports_it(visit, admin, paid, free, services, sound):
    await store.save(services, [Article(id="parking", title=MARKUP, content="Parking is behind the hall.")])
    await paid.ask("Is parking behind the hall?")
    await free.ask("How do I renew my passport?")
    page = await visit("/admin#/dashboard", admin)
    await expect(page.locator(".tile strong").nth(1)).to_have_text("50%")
    await expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    await button(page, "7 days").click()
    await expect(page.get_by_text("0.3 a day")).to_be_visible()
    await expect(page.get_by_role("img", name="Questions. Highest: 2")).to_be_visible()
    await page.get_by_text("Show as a table").first.click()
    await expect(page.locator("tbody tr")).to_have_count(7)
    await sound(page)

    await button(page, "Export").click()
    async with page.expect_download() as saved:
        await submit(page, "Download")
    assert len((await (await saved.value).path()).read_text().splitlines()) == 1 + 7
