"""The console's tools for many articles: selecting, scans and disagreements."""

import pytest
from playwright.async_api import expect

from shared.knowledge import store
from tests.browser.member import button
from tests.browser.screens import fits, submit
from tests.browser.test_learning import box
from tests.functions.ingest.test_scans import notice


@pytest.mark.settings(HELPDESK_DESK="concierge")
@pytest.mark.usefixtures("articles")
async def test_a_photo_is_confirmed_shown_to_guests_and_found_to_disagree(visit, admin, services, accessible):
    services.ocr = lambda jpeg: "# New fee\n\nAnnual membership is now [?]600."
    page = await visit("/admin#/articles", admin)
    await expect(page.get_by_text("Guests are allowed, but can read no article")).to_be_visible()
    await page.locator("[type=file]").set_input_files(
        {"name": "IMG_1.jpg", "mimeType": "image/jpeg", "buffer": notice()}
    )
    await expect(page.get_by_text("Draft: check the scan")).to_be_visible()
    await page.get_by_role("link", name="New fee (English)").click()
    await expect(page.get_by_alt_text("Page 1 of the scan")).to_be_visible()
    await accessible(page)
    await fits(page)
    await button(page, "It matches: publish").click()
    await expect(page.get_by_text("Correct each [?] first")).to_be_visible()
    await box(page, "content").fill("Annual membership is now ₹600.")
    await button(page, "It matches: publish").click()
    await expect(page.get_by_alt_text("Page 1 of the scan")).to_have_count(0)

    await page.get_by_role("link", name="Back").click()
    await button(page, "Select all").click()
    await page.get_by_label("Select Office hours").uncheck()
    await expect(page.get_by_text("3 articles selected")).to_be_visible()
    await accessible(page)
    await fits(page)
    await button(page, "Show to guests").click()
    await submit(page, "Show to guests")
    await expect(page.get_by_text("Guests are allowed, but can read no article")).to_be_hidden()
    assert await services.db.all("select id from helpdesk.articles where not public") == [{"id": "office"}]

    await page.get_by_role("link", name="Disagreements").click()
    await expect(page.locator("mark")).to_have_text(["₹500", "₹600"])
    await accessible(page)
    await fits(page)
    await button(page, "Switch it off").first.click()
    await expect(page.get_by_text("Nothing was found.")).to_be_visible()
    assert [text.active for text in await store.get(services, "fees")] == [False, False]
