"""The desk's own sign-in, as members and staff meet it."""

import pytest
from playwright.async_api import expect

from functions.conversations import codes
from shared.members import members
from tests.browser.member import FEES, answers, ask, button, choose, send
from tests.browser.screens import DESKTOP
from tests.browser.test_sign_in import EMAIL, ask_for_code, give_code
from tests.browser.test_widget import host  # noqa: F401

pytestmark = pytest.mark.settings(HELPDESK_SIGN_IN="own")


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


async def sign_in(page, smtp):
    await ask_for_code(page)
    await give_code(page, smtp.code(EMAIL))


async def test_a_member_signs_in_by_code_and_a_lost_phone_is_signed_out(
    visit, accessible, services, smtp, articles, admin
):
    page = await visit("/")
    await ask_for_code(page)
    await button(page, "Get a new code").click()
    await ask_for_code(page)
    assert len(smtp.sent) == 1
    await give_code(page, "123")
    await expect(page.get_by_role("alert")).to_have_text("That code is wrong or has expired.")
    await accessible(page)
    await give_code(page, smtp.code(EMAIL))
    await ask(page, FEES)

    console = await visit("/admin#/members", admin)
    await console.get_by_role("button", name=EMAIL).click()
    await button(console, "Sign out on all devices").click()
    await console.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    await expect(console.get_by_text("Signed out.")).to_be_visible()
    await send(page, "When is the office open?")
    await sign_in(page, smtp)
    await expect(answers(page).nth(1)).to_contain_text("Saturdays")
    await choose(page, "Sign out on all devices")
    await expect(page.get_by_label("E-mail address")).to_be_visible()
    assert await services.db.value("select count(*) from helpdesk.sessions") == 0


async def test_a_volunteer_signs_in_to_the_console_and_out(visit, services, smtp):
    await members.save(services, members.MemberEntry(email=EMAIL, role="volunteer"))
    page = await visit("/admin", viewport=DESKTOP)
    await sign_in(page, smtp)
    await expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    await button(page, "Sign out").click()
    await expect(page.get_by_label("E-mail address")).to_be_visible()
    assert await services.db.value("select count(*) from helpdesk.sessions") == 0


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_a_guest_in_the_widget_signs_in_and_keeps_their_conversation(visit, services, smtp, samples):
    page = await visit("/demo/site/")
    await button(page, "When is the lighthouse open?").click()
    chat = page.frame_locator("iframe")
    await expect(chat.get_by_text("9 of 10 messages left")).to_be_visible()
    await choose(chat, "Sign in")
    async with page.frames[1].expect_navigation():
        await sign_in(chat, smtp)
    await expect(answers(chat)).to_have_count(1)
    whose = "select email from helpdesk.conversations c join helpdesk.members m on m.id = c.member_id"
    assert await services.db.value(whose) == EMAIL


async def test_the_widget_of_a_members_only_desk_asks_for_a_code(visit, host, smtp, articles):  # noqa: F811
    page = await visit(host)
    await page.get_by_role("button", name="Chat with").click()
    chat = page.frame_locator("iframe")
    await sign_in(chat, smtp)
    await expect(await ask(chat, FEES)).to_contain_text("₹500")
