"""The widget on another site."""

import gzip
import json
from datetime import timedelta

import pytest
from playwright.async_api import expect
from starlette.responses import HTMLResponse

from shared.core.desk import Handover
from tests import desk
from tests.browser.member import FEES, answers, ask, button, field, saved
from tests.browser.screens import DESKTOP

UNRULY_STYLES = """* { color: red !important; font-size: 40px !important; }
    button, iframe, help-desk { display: none !important; } body { margin: 77px; }"""


@pytest.fixture
async def host(serving, services, site):
    """Another origin, which the desk allows. Its page hands over each of `?tokens=` in turn."""

    async def page(scope, receive, send):
        html = f"""<!doctype html><html lang="en"><title>Host</title><link rel="icon" href="data:,">
            <style>{UNRULY_STYLES}</style>
            <script>
                const tokens = new URLSearchParams(location.search).getAll("token");
                window.HelpDesk = {{ getToken: async ({{ expired }}) => tokens[Number(expired)] }};
                addEventListener("helpdesk:source", (event) => document.title = JSON.stringify(event.detail));
            </script>
            <a href="#before">Host</a><script src="{site}/widget.js"></script>"""
        await HTMLResponse(html)(scope, receive, send)

    async with serving(page) as url:
        url = url.replace("127.0.0.1", "localhost")
        services.desk = services.desk.model_copy(update={"allowed_origins": [url]})
        yield url


async def open_widget(page):
    await page.get_by_role("button", name="Chat with").click()
    await expect(field(page.frame_locator("iframe"))).to_be_visible()
    return page.frames[1]


async def test_it_takes_the_host_s_token_but_not_its_styles_and_reports_a_source(
    visit, accessible, host, articles, free
):
    page = await visit(f"{host}/?token={desk.token(free.id, exp=1)}&token={free.token}")
    launcher = page.get_by_role("button", name="Chat with BMA Help Desk")
    await expect(launcher).to_be_visible()
    assert await launcher.bounding_box() == {"x": 284, "y": 664, "width": 56, "height": 56}
    chat = await open_widget(page)
    assert await page.locator("iframe").bounding_box() == {"x": 0, "y": 0, "width": 360, "height": 740}
    await expect(field(chat)).to_have_css("font-size", "16px")
    await expect(page.locator("body")).to_have_css("margin", "77px")

    answer = await ask(chat, FEES)
    await accessible(page, chat)
    await answer.get_by_role("button", name="Membership fees").click()
    await expect(chat.get_by_role("dialog")).to_contain_text("Life membership")
    await expect(page).not_to_have_title("Host")
    assert json.loads(await page.title()).items() >= {"id": "fees", "category": "membership"}.items()
    assert len(await saved(free)) == 2
    assert free.token not in await chat.evaluate("JSON.stringify(localStorage)")

    await button(chat, "Close").click()
    await button(chat, "Close the chat").click()
    await expect(launcher).to_be_focused()
    await expect(page.locator("iframe")).to_be_hidden()
    await page.reload()
    await expect(answers(await open_widget(page))).to_have_count(1)


async def test_tab_stays_in_it_while_it_fills_the_screen(visit, host, paid):
    page = await visit(f"{host}/?token={paid.token}")
    chat = await open_widget(page)
    await field(chat).focus()
    await page.keyboard.press("Tab")
    await expect(button(chat, "Conversations")).to_be_focused()
    await page.keyboard.press("Shift+Tab")
    await expect(field(chat)).to_be_focused()

    await page.set_viewport_size(DESKTOP)
    await button(chat, "Conversations").focus()
    await page.keyboard.press("Shift+Tab")
    await expect(page.get_by_role("button", name="Close the chat")).to_be_focused()


async def test_all_that_it_loads_up_to_the_first_answer_is_under_25_kb(
    visit, client, host, site, articles, free
):
    page = await visit(None)
    addresses = set()
    page.on("request", lambda request: addresses.add(request.url))
    await page.goto(f"{host}/?token={free.token}")
    await ask(await open_widget(page), FEES)

    sizes = {}
    for address in addresses:
        if address.startswith(site) and "/v1/chat/" not in address:
            sizes[address] = len(gzip.compress((await client.get(address)).content))
    print(f"{sum(sizes.values())} bytes in {len(sizes)} files")
    assert {f"{site}/widget.js", f"{site}/functions/v1/desk?language=en&brief=true"} < set(sizes)
    assert sum(sizes.values()) < 25_000


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_a_guest_asks_for_a_person_and_the_closed_widget_shows_the_reply_on_every_page(
    visit, accessible, services, host, admin, resend
):
    hours = [f"{services.today + timedelta(days=2):%a} 09:30-17:00"]
    handover = Handover(open_to="everybody", office_hours=hours)
    services.desk = services.desk.model_copy(update={"handover": handover})
    page = await visit(None)
    await page.clock.install()
    await page.goto(host)
    chat = await open_widget(page)
    await button(chat, "Talk to a person").click()
    await expect(chat.get_by_role("dialog")).to_contain_text("at 09:30")
    await chat.get_by_label("Your e-mail address").fill("visitor@example.org")
    await accessible(page, chat)
    await button(chat, "Send request").click()
    await expect(chat.locator(".message.system")).to_contain_text("at 09:30")
    await page.evaluate("HelpDesk.close()")
    (escalation,) = (await admin.get("/admin/escalations")).json()["escalations"]
    await admin.post(f"/admin/escalations/{escalation['id']}/reply", {"message": "Here I am."})
    await page.clock.run_for(11_000)
    marked = page.get_by_role("button", name="you have a reply")
    await expect(marked).to_be_visible()

    await page.reload()
    await expect(marked).to_be_visible()
    unread = "select reply_address from helpdesk.conversations where read_through = 0"
    assert await services.db.value(unread) == "visitor@example.org"
    await marked.click()
    await expect(page.frames[1].locator(".message.staff")).to_contain_text("Here I am.")
    await expect(page.frames[1].locator(".handover")).to_contain_text("You are talking to a person")
    await button(page.frames[1], "Close the chat").click()
    await page.clock.run_for(11_000)
    await expect(page.get_by_role("button", name="Chat with")).not_to_have_class("unread")


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_a_guest_asks_on_the_demo_site_and_its_map_shows_the_place(visit, accessible, samples):
    page = await visit("/demo/site/", viewport=DESKTOP)
    await button(page, "When is the lighthouse open?").click()
    chat = page.frame_locator("iframe")
    await expect(chat.get_by_role("link", name="Open the page of Gannet Point Lighthouse")).to_be_visible()
    await expect(chat.get_by_text("9 of 10 messages left")).to_be_visible()
    await chat.get_by_role("button", name="Gannet Point Lighthouse").click()
    await expect(page.locator("#place")).to_have_text("Gannet Point Lighthouse")
    await expect(page.locator("#pin")).to_be_visible()
    await accessible(page)
