from pathlib import Path

import pytest
from playwright.async_api import expect
from starlette.responses import HTMLResponse

from tests.browser.member import ask, button
from tests.browser.screens import fits, submit
from tests.stand_ins import website

NEW_DESK = str(Path(__file__).parents[2] / "infra/new_desk")
LOGO = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 60" onload="alert(1)">
    <path d="M0 60 30 0l20 40 12-20 28 40z" fill="#e0a800"/><script>alert(2)</script></svg>"""
FEES = b"# Choir fees\n\nThe choir fee is Rs 400 a year. Pay it to the treasurer after practice.\n"
NAME = "Hill <b>Choir</b>"


def file(name, kind, data):
    return {"name": name, "mimeType": kind, "buffer": data}


@pytest.mark.settings(HELPDESK_DESK=NEW_DESK)
async def test_a_new_desk_s_admin_is_led_to_a_widget_that_answers(visit, serving, accessible, admin):
    snippet = ""

    async def host(scope, receive, send):
        html = f'<!doctype html><html lang="en"><link rel="icon" href="data:,">{snippet}'
        await HTMLResponse(html)(scope, receive, send)

    async def go_on(label, title):
        await fits(page)
        await accessible(page)
        await button(page, label).click()
        await expect(page.get_by_role("heading", level=1)).to_have_text(title)

    page = await visit("/admin", admin)
    page.on("dialog", lambda dialog: pytest.fail("The logo ran a script."))
    await page.get_by_label("Name of the desk").fill(NAME)
    await go_on("Next", "Logo and colour")

    picker = page.locator("input[type=file]")
    await picker.set_input_files(file("logo.png", "image/png", b"no picture"))
    await expect(page.get_by_text("not a picture")).to_be_visible()
    await picker.set_input_files(file("logo.svg", "image/svg+xml", LOGO))
    await expect(button(page, "Change")).to_be_visible()
    await page.get_by_label("Colour code").fill("FF00AA")
    await go_on("Next", "Contacts")

    await page.goto("/admin")
    await button(page, "Add contact").click()
    await page.get_by_label("Name (English)").fill("Secretary")
    await page.get_by_label("Phone").fill("0389 555 010")
    await submit(page, "Save")
    await go_on("Next", "Something to answer from")

    await picker.set_input_files(file("fees.md", "text/markdown", FEES))
    await expect(page.get_by_text("The desk has 1 article")).to_be_visible()
    await go_on("Next", "Questions")

    await page.get_by_label("A question that").fill("How much is the choir fee?")
    await button(page, "Ask").click()
    await expect(page.get_by_label("Reply")).to_contain_text("Rs 400")
    await page.get_by_label("Suggested questions").fill("What is the fee?")
    await go_on("Next", "On your website")

    async with serving(host) as url:
        url = url.replace("127.0.0.1", "localhost")
        await page.get_by_label("Your website's address").fill(f"{url}/about")
        await page.get_by_label("Visitors may ask").check()
        await page.get_by_label("They may read").check()
        snippet = await page.locator("code").inner_text()
        await go_on("Finish", f"{NAME} is set up")

        visitor = await visit(url)
        launcher = visitor.get_by_role("button", name=f"Chat with {NAME}")
        accent = await page.locator("a.primary").evaluate("(link) => getComputedStyle(link).backgroundColor")
        assert accent != "rgb(11, 107, 98)"
        await expect(launcher).to_have_css("background-color", accent)
        await launcher.click()
        chat = visitor.frame_locator("iframe")
        await expect(button(chat, "What is the fee?")).to_have_css("color", accent)
        await expect(chat.locator("img")).to_have_js_property("naturalWidth", 168)
        await expect(await ask(visitor.frames[1], "How much is the choir fee?")).to_contain_text("Rs 400")
        await accessible(visitor, visitor.frames[1])

    await page.goto("/admin")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Inbox")


async def test_a_stale_form_keeps_what_was_typed_and_what_the_other_admin_saved(visit, admin):
    first, second = [await visit("/admin#/settings/name", admin) for _ in range(2)]
    await second.get_by_label("How it should speak").fill("Be brief.")
    await first.get_by_label("Name of the desk").fill("First")
    for page in (first, second):
        await button(page, "Save").click()
        await expect(page.get_by_text("Saved.")).to_be_visible()
    await second.get_by_label("Name of the desk").fill("Second")
    await button(second, "Save").click()
    await expect(second.get_by_role("alert").last).to_contain_text("now “First”")
    saved = (await admin.get("/admin/settings")).json()
    assert (saved["name"], saved["persona"]) == ("First", "Be brief.")
    await button(second, "Save").click()
    await expect(second).to_have_title("Settings · Second")


async def test_a_website_that_is_read_in_the_steps_can_be_opened_to_visitors(visit, admin, monkeypatch):
    with website.club(monkeypatch) as club:
        page = await visit("/admin#/settings/steps/source", admin)
        await page.get_by_label("Your website").fill(club.url)
        await button(page, "Read it").click()
        await expect(page.get_by_text("gave 4 articles")).to_be_visible()
        await page.goto("/admin#/settings/website")
        await page.get_by_label("Your website's address").fill("example.org\nnot one")
        await page.get_by_label("Visitors may ask").check()
        await page.get_by_label("They may read").check()
        await button(page, "Save").click()
        await expect(page.get_by_text("“not one” is not a website")).to_be_in_viewport()
        await page.get_by_label("Your website's address").fill("example.org")
        await button(page, "Save").click()
        await expect(page.get_by_text("Saved.")).to_be_visible()
    await expect(page.get_by_label("Your website's address")).to_have_value(
        "https://example.org\nhttps://www.example.org"
    )
    listed = (await admin.get("/admin/articles")).json()["articles"]
    assert [text["public"] for article in listed for text in article["texts"]] == [True] * 4
    assert (await admin.get("/admin/sources")).json()["sources"][0]["public"]
