"""The console, where an import or a deletion meets somebody's work."""

import pytest
from playwright.async_api import expect

from shared.knowledge import store
from tests.browser.member import button
from tests.browser.screens import fits, submit
from tests.browser.test_learning import MARKUP, box, save
from tests.functions.test_later_changes import PICNIC, SALARIES, Desk


async def test_an_admin_compares_imports_with_the_desk_and_chooses(visit, admin, services, accessible):
    desk = Desk(admin, services)
    files = {"hall.md": "# Hall\n\nIt seats 80.\n\nHire costs ₹{}.", "notice.md": PICNIC}
    for name, text in files.items():
        await desk.upload(name, text.format(500))
    await desk.edit("hall", content=f"# Hall\n\nIt seats 80.\n\nHire costs ₹600. {MARKUP}")
    await desk.edit("notice", public=True)

    page = await visit("/admin#/articles", admin)
    await page.locator("[type=file]").set_input_files(
        [
            {"name": name, "mimeType": "text/plain", "buffer": text.format(700).encode()}
            for name, text in (files | {"notice.md": SALARIES}).items()
        ]
    )
    await expect(page.get_by_text("1 waiting")).to_have_count(2)
    await page.get_by_role("link", name="Compare and choose").click()
    hall, notice = page.locator(".conflict").first, page.locator(".conflict").last
    await expect(hall.locator("mark")).to_have_text([f"Hire costs ₹600. {MARKUP}", "Hire costs ₹700."])
    await expect(notice).to_contain_text("Guests may read it: no")
    await accessible(page)
    await fits(page)
    await button(page, "Use the imported one").click()
    await expect(page.locator(".conflict")).to_have_count(1)
    await button(page, "Keep both, as two articles").click()
    await expect(page.get_by_text("Nothing is waiting.")).to_be_visible()
    assert await desk.live() == {"hall": files["hall.md"].format(700), "notice": PICNIC, "notice-2": SALARIES}


@pytest.mark.usefixtures("articles")
async def test_saving_neither_undoes_a_deletion_nor_takes_a_deleted_articles_place(visit, admin, services):
    editor = await visit("/admin#/articles/edit/office", admin)
    await box(editor, "content").fill("Open on Sundays.")
    other = await visit("/admin#/articles/edit/office", admin)
    await button(other, "Delete").click()
    await submit(other, "Delete")
    await other.get_by_role("link", name="New article").click()
    await box(other, "title").fill("Office")
    await box(other, "content").fill("It has moved.")
    await save(other)
    assert (await store.get(services, "office-2"))[0].content == "It has moved."

    await button(editor, "Save").click()
    await expect(editor.locator(".save-bar .problem")).to_contain_text("has been deleted")
    await editor.reload()
    await button(editor, "Restore it").click()
    await expect(editor.locator(".callout")).to_have_count(0)
    await save(editor)
    assert (await store.get(services, "office"))[0].content == "Open on Sundays."
