"""The staff console, on a phone unless a test says otherwise."""

import re

from playwright.async_api import expect

from infra.local import demo
from infra.site import Site
from tests.browser.member import FEES, OFFICE, ask, button, send
from tests.browser.screens import DESKTOP, fits, submit
from tests.desk import until

MARKUP = '<img src="http://outside.example/x"><script>alert(1)</script> ![x](http://outside.example/y)'


def link(page, name):
    return page.get_by_role("link", name=name)


async def test_a_person_takes_over_after_whatsapp_fails_late_and_gives_the_conversation_back(
    visit, site, services, articles, paid, on_call, gupshup, resend, report, cron
):
    services.settings = services.settings.model_copy(update={"helpdesk_url": site})
    chat = await visit("/", paid)
    await ask(chat, FEES)
    await button(chat, "Talk to a person").click()
    await chat.get_by_label("What do you need help with?").fill("I paid twice.")
    await button(chat, "Send request").click()
    await expect(chat.locator(".handover")).to_contain_text("Waiting for a person")
    await chat.keyboard.press("Escape")

    await until(lambda: gupshup.sent)
    [whatsapp] = gupshup.sent
    assert not resend.sent
    for _ in range(2):
        await report(whatsapp.report("failed"))
    await cron("maintain")
    [mail] = resend.sent

    console = await visit(re.search(r"http://\S+", mail["text"])[0], on_call)
    await expect(console.locator(".reason")).to_have_text("I paid twice.")
    await expect(console.locator(".delivery")).to_contain_text(["Failed", "Accepted"])
    await console.get_by_label("Reply").fill("I will refund one payment.")
    await button(console, "Send").click()
    await expect(chat.locator(".message.staff")).to_contain_text("I will refund one payment.")

    await send(chat, "Thank you!")
    await expect(console.locator(".message.user").last).to_contain_text("Thank you!")
    await expect(console.locator(".message.staff .badge")).to_have_text("Read")
    await button(console, "Resolve").click()
    await console.get_by_label("Notes, for staff only").fill("Refunded by UPI.")
    await submit(console, "Resolve")

    await expect(chat.locator(".message.system").last).to_contain_text("resolved")
    await expect(await ask(chat, OFFICE)).to_contain_text("Saturdays")
    await expect(chat.locator("body")).not_to_contain_text("Refunded by UPI.")
    assert (len(resend.sent), await paid.used()) == (1, 2)


async def test_an_alerts_link_leads_through_sign_in_to_its_conversation(
    visit, serving, services, paid, escalate
):
    await escalate(paid, "I paid twice.")
    services.settings = services.settings.model_copy(update={"helpdesk_demo": True})
    async with serving(demo.around(Site(services), services)) as url:
        page = await visit(f"/admin?conversation={paid.conversation}", base_url=url)
        await page.locator("button[value=admin]").click()
        await expect(page.locator(".reason")).to_have_text("I paid twice.")


async def test_members_are_turned_away_and_volunteers_see_only_their_screens(visit, accessible, paid, person):
    page = await visit("/admin", paid)
    await expect(page.get_by_role("heading")).to_have_text("This console is for staff")
    await accessible(page)
    page = await visit("/admin#/members", await person(role="volunteer"), viewport=DESKTOP)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Inbox")
    await expect(page.locator("a.place")).to_have_text(
        [re.compile(each) for each in ("Inbox", "Conv", "Status")]
    )
    await link(page, "Status").click()
    await expect(page.get_by_text("The desk has no key for an AI.")).to_be_visible()


async def test_every_screen_is_accessible_fits_a_phone_and_shows_words_as_text(
    visit, accessible, articles, person, free, on_call, resend, escalate
):
    member = await person(name=MARKUP, email=f"{'long' * 15}@example.org", plan="paid")
    answer = await member.ask(FEES)
    await member.request(
        "PUT",
        f"/chat/messages/{answer['message_id']}/feedback",
        json={"helpful": False, "correction": MARKUP},
    )
    await on_call.post(f"{(await escalate(member, MARKUP))['path']}/reply", {"message": MARKUP})
    await member.ask(MARKUP + "x" * 300)
    await free.ask("I want to kill myself")

    page = await visit("/admin", on_call)
    for address, ready, opens in (
        ("inbox", "Urgent, not dealt with", "More"),
        ("conversations", "Conversations", None),
        (f"conversations/{member.conversation}", "Make an article from this", "Resolve"),
        ("feedback", "Mark as reviewed", None),
        ("members", "Add member", "Add member"),
        ("staff", "Add staff", "Add staff"),
        ("contacts", "Add contact", "Add contact"),
        ("status", "Recent alerts", "Send me a test alert"),
    ):
        await page.goto(f"/admin#/{address}")
        await expect(page.locator(".screen:not([aria-busy])").get_by_text(ready)).to_be_visible()
        await expect(page.locator("main :is(img, script)")).to_have_count(0)
        await fits(page)
        await accessible(page)
        if opens:
            await button(page, opens).click()
            await expect(page.get_by_role("dialog")).to_be_visible()
            await accessible(page)


async def test_a_reply_survives_a_reload_a_lost_response_and_the_member_leaving(visit, paid, admin, escalate):
    await escalate(paid)
    page = await visit(f"/admin#/conversations/{paid.conversation}", admin)
    await page.get_by_label("Reply").fill("First")
    await page.reload()

    async def lose(route):
        await route.fetch()
        await route.abort()

    await page.route("**/reply?*", lose, times=1)
    await button(page, "Send").click()
    await expect(page.locator(".composer .problem")).not_to_be_empty()
    await page.reload()
    await button(page, "Send").click()
    await expect(page.get_by_label("Reply")).to_have_value("")

    await page.get_by_label("Reply").fill("Second")
    await paid.post(f"/chat/conversations/{paid.conversation}/resume")
    await button(page, "Take over and send").click()
    await expect(page.locator(".message.staff .said")).to_have_text(["First", "Second"])


async def test_the_inbox_pages_filters_and_returns_to_its_filter(visit, paid, admin, escalate, limits):
    limits(requests_per_minute=1000)
    for number in range(32):
        await paid.start()
        await escalate(paid, f"Request {number}.")
    page = await visit("/admin", admin, viewport=DESKTOP)
    await expect(page).to_have_title("(32) Inbox · BMA Help Desk")
    await button(page, "Show more").click()
    await link(page, "Request 31.").click()
    await page.get_by_label("Priority").select_option("High")
    await expect(page.get_by_text("raised the priority")).to_be_visible()
    await page.get_by_label("Reply").fill("Here I am.")
    await button(page, "Send").click()
    await expect(page).to_have_title(re.compile(r"\(31\)"))

    await page.get_by_label("Back").click()
    await button(page, "In progress").click()
    await expect(page.locator("a.row")).to_have_count(1)
    await link(page, "Request 31.").click()
    await page.get_by_label("Back").click()
    await expect(page.locator("a.row")).to_contain_text(["High priority"])


async def test_an_admin_looks_after_members_staff_and_contacts(visit, admin, free, paid):
    page = await visit("/admin#/members", admin)
    await page.get_by_role("button", name="Free Member").click()
    await page.get_by_label("Plan").select_option("Paid")
    await page.get_by_label("Paid until").fill("2099-03-31")
    await submit(page, "Save")
    assert (await free.get("/chat/me")).json()["paid"]

    await page.get_by_role("button", name="Paid Member").click()
    await button(page, "Erase member").click()
    await button(page, "Erase").click()
    await page.get_by_label("to confirm").fill("erase")
    await submit(page, "Erase")
    await expect(page.locator(".row strong")).to_have_text(["Desk Admin", "Free Member"])

    await page.goto("/admin#/staff")
    await button(page, "Remove").click()
    await button(page.get_by_role("dialog"), "Remove").click()
    await expect(page.get_by_role("dialog")).to_contain_text("This is the only admin.")
    await button(page, "Cancel").click()
    await button(page, "Add staff").click()
    for label, text in (("Name", "Zara"), ("E-mail", "zara@example.org"), ("WhatsApp", "+91 90000 11111")):
        await page.get_by_label(label).fill(text)
    await submit(page, "Save")
    await expect(page.locator(".row").last).to_contain_text("WhatsApp +919000011111")

    await page.goto("/admin#/contacts")
    await button(page, "Add contact").click()
    await page.get_by_label("Name (English)").fill("Night line")
    await page.get_by_label("Phone").fill("080 1234 5678")
    await submit(page, "Save")
    assert "080 1234 5678" in (await free.get("/desk")).text
