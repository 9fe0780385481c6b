"""A member in trouble and the staff each see the other's latest word, with no reload."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.member import FEES, OFFICE, answers, ask, button, choose, field, send
from tests.browser.screens import DESKTOP, fits, submit
from tests.letters import upload

URGENT = "My father collapsed"


async def open_with_clock(visit, path, person, **options):
    page = await visit(None, person, **options)
    await page.clock.install()
    await page.goto(path)
    return page


@pytest.mark.parametrize("text", [URGENT, FEES])
async def test_a_free_member_sees_staff_who_join_unasked(text, visit, articles, free, admin):
    chat = await open_with_clock(visit, "/", free)
    await ask(chat, text)
    [listed] = (await admin.get("/admin/conversations")).json()["conversations"]
    opened = (await admin.post(f"/admin/conversations/{listed['id']}/escalate")).json()
    await admin.post(f"/admin/escalations/{opened['id']}/reply", {"message": "I am on my way."})
    await chat.clock.fast_forward(5000)
    await expect(chat.locator(".message.staff")).to_contain_text("I am on my way.")
    await expect(chat.locator(".handover")).to_contain_text("You are talking to a person.")
    await expect(chat.locator(".message")).to_have_count(4)


async def test_a_member_whom_staff_left_waiting_asks_again(visit, paid, admin, escalate, clock):
    await admin.post(f"{(await escalate(paid))['path']}/acknowledge")
    clock.advance(hours=2)
    chat = await visit(f"/?conversation={paid.conversation}", paid)
    await expect(chat.locator(".handover")).to_contain_text("You are talking to a person.")
    await button(chat, "Talk to a person").click()
    await expect(chat.get_by_role("dialog")).to_contain_text("nobody has replied yet")
    await button(chat, "Send request").click()
    await expect(chat.locator(".handover")).to_contain_text("Waiting for a person")


async def test_an_urgent_message_behind_the_resolve_dialog_is_shown_before_it_closes(
    visit, accessible, paid, admin, escalate
):
    await admin.post(f"{(await escalate(paid, 'I paid twice.'))['path']}/reply", {"message": "Refunded."})
    page = await visit(f"/admin#/conversations/{paid.conversation}", admin)
    await button(page, "Resolve").click()
    await page.get_by_label("Notes, for staff only").fill("By UPI.")
    await paid.ask(URGENT)
    dialog = page.get_by_role("dialog")
    await button(dialog, "Resolve").click()
    await expect(dialog).to_contain_text("The member has written again.")
    await expect(dialog.locator(".urgent")).to_contain_text(URGENT)
    await expect(page).to_have_title(re.compile(r"^\(1\)"))
    await accessible(page)

    inbox = await visit("/admin", admin)
    await expect(inbox.locator("a.row").last).to_contain_text(
        re.compile(f"{URGENT}Urgent.*Needs a reply since")
    )
    await submit(page, "Resolve")
    await expect(page.get_by_text("By UPI.").first).to_be_visible()
    await expect(page).to_have_title(re.compile(r"^Conv"))


async def test_a_deleted_emergency_leaves_the_screen_and_shows_in_the_inbox(visit, accessible, free, admin):
    await free.ask(URGENT)
    page = await open_with_clock(visit, f"/admin#/conversations/{free.conversation}", admin)
    await expect(page.locator(".unanswered")).to_contain_text(URGENT)
    await free.request("DELETE", f"/chat/conversations/{free.conversation}")
    await page.clock.fast_forward(5000)
    await expect(page.locator("main")).not_to_contain_text(URGENT)
    await page.get_by_role("link", name="the inbox").click()
    await expect(page.locator(".row").filter(has_text="Free Member")).to_contain_text(
        "Wrote something urgent"
    )
    await fits(page)
    await accessible(page)
    await button(page, "Mark as handled").click()
    await expect(button(page, "Mark as handled")).to_have_count(0)
    await page.get_by_text("Deleted conversations that were handled").click()
    await expect(page.get_by_text("Desk Admin marked it as handled")).to_be_visible()


@pytest.mark.settings(HELPDESK_DESK="civic")
async def test_a_photo_sent_meanwhile_appears(visit, paid, admin, escalate):
    await escalate(paid)
    page = await open_with_clock(visit, f"/admin#/conversations/{paid.conversation}", admin)
    await expect(page.get_by_label("Reply")).to_be_visible()
    await upload(paid)
    await page.clock.fast_forward(5000)
    await expect(page.get_by_alt_text("Photo 1")).to_be_visible()


async def test_the_console_says_when_it_cannot_refresh_and_closes_for_somebody_removed(
    visit, accessible, paid, admin, person, escalate
):
    await escalate(paid, "I paid twice.")
    volunteer = await person(role="volunteer")
    page = await open_with_clock(visit, f"/admin#/conversations/{paid.conversation}", volunteer)
    await expect(page.locator(".reason")).to_be_visible()
    await page.context.set_offline(True)
    await page.clock.fast_forward(5000)
    await expect(page.locator(".stale")).to_contain_text("Cannot refresh")
    await accessible(page)
    await page.context.set_offline(False)
    await expect(page.locator(".stale")).to_be_empty()

    await admin.request("DELETE", f"/admin/staff/{volunteer.id}")
    await page.clock.fast_forward(5000)
    await expect(page.get_by_role("heading", name="This console is for staff")).to_be_visible()
    await expect(page.get_by_role("heading")).to_have_count(1)


async def test_an_admin_who_is_made_a_volunteer_loses_the_members_screen(visit, admin, person, free):
    other = await person(name="Zara", email="zara@example.org", role="admin")
    page = await open_with_clock(visit, "/admin#/members", other)
    await expect(page.get_by_text("Free Member").first).to_be_visible()
    changed = {"id": str(other.id), "name": "Zara", "email": "zara@example.org", "role": "volunteer"}
    await admin.post("/admin/staff", changed)
    await page.clock.fast_forward(30_000)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Inbox")


async def test_arrow_keys_assign_nobody_until_the_choice_is_made(visit, paid, admin, person, escalate):
    for name in ("Mawii", "Zara"):
        await person(name=name, role="volunteer")
    await escalate(paid)
    page = await visit(f"/admin#/conversations/{paid.conversation}", admin, viewport=DESKTOP)
    await page.get_by_label("Assigned to").focus()
    history = page.locator(".history p")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        await page.keyboard.press(key, delay=30)
    await expect(history).to_have_text([re.compile("asked"), "Desk Admin assigned it to Zara"])
    for key in ("ArrowUp", "Tab"):
        await page.keyboard.press(key, delay=30)
    await expect(history.last).to_have_text("Desk Admin assigned it to Mawii")


async def test_a_start_that_hangs_ends_and_frees_the_send_button(visit, articles, free):
    chat = await open_with_clock(visit, "/", free)
    await chat.route("**/chat/start?*", lambda route: None, times=1)
    async with chat.expect_request("**/chat/start?*"):
        await send(chat, FEES)
    await chat.clock.fast_forward(21_000)
    await button(chat, "Try again").click()
    await expect(answers(chat)).to_contain_text("₹500")


async def test_a_refused_message_keeps_its_reason_and_place_until_it_is_dismissed(
    visit, accessible, articles, free, limits
):
    limits(free_per_day=1)
    chat = await visit("/", free)
    await ask(chat, FEES)
    for count, text in enumerate((OFFICE, URGENT), 1):
        await send(chat, text)
        await expect(chat.locator(".failure")).to_have_count(count)
    await ask(chat, "Thanks")
    for _ in range(2):
        await chat.reload()
        await expect(chat.locator(".message.user, .failure")).to_contain_text(
            [FEES, OFFICE, "You have used today's", URGENT, "saved for our volunteers", "Thanks"]
        )
    await expect(chat.locator(".message.user")).to_have_count(4)
    await accessible(chat)
    await button(chat, "Dismiss").first.click()
    await chat.reload()
    await expect(field(chat)).to_be_visible()
    await expect(chat.locator(".message.user")).to_contain_text([FEES, URGENT, "Thanks"])
    await expect(chat.locator(".failure")).to_have_count(1)


async def test_the_exported_conversation_is_plain_text(visit, paid, admin, escalate):
    await paid.ask(URGENT)
    reply = (
        "## Steps\n\n3. Ring **Mawii**\n8. Read [the guide](https://example.org/guide)\n   - Dial *99*1#\n\n"
        "| Fee | ₹ |\n|---|---|\n| Life | 5,000 |"
    )
    await admin.post(f"{(await escalate(paid))['path']}/reply", {"message": reply})
    chat = await visit(f"/?conversation={paid.conversation}", paid)
    await expect(chat.locator(".message.staff")).to_be_visible()
    async with chat.expect_download() as download:
        await choose(chat, "Save as a text file")
    text = (await (await download.value).path()).read_text("utf-8-sig")
    assert "call now:\n\n- Police, fire and ambulance: 112\n\n" in text
    assert text.endswith(
        "Steps\n3. Ring Mawii\n8. Read the guide (https://example.org/guide)\n  - Dial *99*1#\n\n"
        "Fee | ₹\nLife | 5,000\n"
    )
