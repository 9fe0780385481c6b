"""What the tests of every page share."""

from playwright.async_api import expect

from tests.browser.member import button

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}


async def fits(page):
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def submit(page, label):
    """Press a button in the topmost dialog, and wait until every dialog has closed."""
    await button(page.get_by_role("dialog").last, label).click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
