"""An admin pastes their site's address, and watches it being read."""

from playwright.async_api import expect

from tests.browser.member import button
from tests.browser.screens import fits, submit
from tests.stand_ins import website


async def test_an_admin_adds_a_site_and_keeps_it_current(visit, admin, accessible, monkeypatch):
    with website.club(monkeypatch) as club:
        club.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.5"
        club.pages["/parking"] = '<!doctype html><div id="app"></div><script src="app.js"></script>'
        page = await visit("/admin#/sources", admin)
        address = page.get_by_label("Address of a website")
        await address.fill("inside.test")
        await button(page, "Add and read it").click()
        await expect(page.get_by_text("not on the public internet")).to_be_visible()
        await accessible(page)
        await address.fill(club.url)
        await button(page, "Add and read it").click()
        await expect(page.get_by_text("found so far")).to_be_visible()
        await expect(page.get_by_text("Articles: 3 new.")).to_be_visible()
        await expect(page.get_by_text("It needs JavaScript")).to_be_visible()
        await accessible(page)
        await fits(page)

        del club.pages["/robots.txt"]
        club.pages["/fees"] = website.page("Fees", "It costs ₹650.")
        await button(page, "Sync now").click()
        await expect(page.get_by_text("1 changed, 2 unchanged")).to_be_visible()
        await button(page, "Settings").click()
        await page.get_by_label("Leave out addresses").fill("/hall")
        await submit(page, "Save")
        await expect(page.get_by_text("1 retired")).to_be_visible()
        await page.get_by_role("link", name="Back").click()
        await expect(page.get_by_text("2 articles")).to_be_visible()
        await page.get_by_role("link", name="club.test").click()
        await button(page, "Remove").click()
        await submit(page, "Remove")
        await expect(page.get_by_role("link", name="club.test")).to_have_count(0)
