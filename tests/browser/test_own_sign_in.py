"""The desk's own sign-in, as members and staff meet it."""

from playwright.async_api import expect

from shared.members import codes, members
from tests.browser.member import button


async def test_a_link_outlives_a_scanner_and_lets_the_admin_in_once(visit, accessible, services):
    await members.save(services, members.MemberEntry(email="Chair@example.org", role="admin"))
    path = (await codes.link(services, "chair@example.org")).removeprefix(services.settings.helpdesk_url)
    scanner = await visit(path)
    await expect(scanner.get_by_text("signs you in as chair@example.org")).to_be_visible()
    await accessible(scanner)

    page = await visit(path)
    await button(page, "Sign in").click()
    await expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    await button(scanner, "Sign in").click()
    await expect(scanner.get_by_role("alert")).to_contain_text("has been used")
