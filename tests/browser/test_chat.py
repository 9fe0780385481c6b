"""The member's screens."""

import asyncio
import re
from datetime import timedelta

from playwright.async_api import expect

from shared.knowledge import store
from shared.knowledge.article import Article
from tests.browser.member import FEES, OFFICE, answers, ask, button, choose, field, saved, send
from tests.browser.screens import DESKTOP
from tests.stand_ins.gemini import says

EMERGENCY = "My friend had an accident and is bleeding badly"
HOSTILE = (
    '<img src=x onerror="window.ran=1"><script>window.ran=1</script> ![a](https://example.org/a.png) '
    "[b](javascript:window.ran=1) [c](data:text/html,c)"
)


async def test_a_member_asks_reads_the_source_and_corrects_the_answer(visit, accessible, services, free):
    filler = "\n\n".join(f"## Room {n}\n\nRoom {n} has chairs, a lamp and a window." for n in range(30))
    cited = "The hall costs **₹2,000** for an evening. See [the form](https://example.org/form) to book it."
    content = f"{filler}\n\n## Hiring the hall\n\n{cited}\n\n## Parking\n\nThere is none."
    await store.save(services, [Article(id="a/hall", language="en", title="The building", content=content)])
    page = await visit("/", free)
    await expect(page.get_by_text("5 of 5 messages left")).to_be_visible()
    await expect(page.get_by_role("link", name="Upgrade")).to_be_visible()
    await expect(page.get_by_text("Chats are kept for 12 months")).to_be_visible()
    await accessible(page)
    assert (await free.get("/chat/conversations")).json()["conversations"] == []

    answer = await ask(page, "What does hiring the hall cost for an evening?")
    await expect(answer).to_contain_text("₹2,000")
    await expect(answer).to_contain_text("Quoted from our documents")
    await expect(page.get_by_text("4 of 5 messages left")).to_be_visible()
    await accessible(page)
    sides = await page.locator("button:visible, a.button:visible").evaluate_all(
        "(all) => all.flatMap((each) => [each.offsetWidth, each.offsetHeight])"
    )
    assert min(sides) >= 48

    await answer.get_by_role("button", name="The building").click()
    await expect(page.locator("mark", has_text="₹2,000")).to_be_in_viewport()
    await expect(page.locator("mark", has_text="Room 3 ")).to_have_count(0)
    await accessible(page)
    await page.keyboard.press("Escape")
    await expect(answer.get_by_role("button", name="The building")).to_be_focused()

    await button(page, "Not helpful").click()
    await page.get_by_label("Tell us what the answer").fill("It is ₹2,500 now.")
    await accessible(page)
    await button(page.get_by_role("dialog"), "Send").click()
    await expect(page.get_by_text("Thank you for telling us.")).to_be_visible()
    await page.reload()
    await expect(button(page, "Not helpful")).to_have_attribute("aria-pressed", "true")
    await saved(free)
    assert (await free.messages())[-1]["feedback"] == {"helpful": False, "correction": "It is ₹2,500 now."}


async def test_chips_ask_and_guidance_links_to_help(visit, articles, gemini, free):
    gemini.script = [
        says(
            "Annual membership costs ₹500 a year.",
            classification="guidance",
            suggestions=[{"question": OFFICE, "passage": 1}],
        )
    ]
    page = await visit("/", free)
    await button(page, "How much is membership?").click()
    await expect(page.get_by_role("link", name="More help")).to_have_attribute("href", re.compile("/help$"))
    await expect(answers(page)).to_contain_text("Points +3")
    await button(page, OFFICE).click()
    await expect(answers(page).nth(1)).to_contain_text("Saturdays")


async def test_conversations_are_grouped_resumed_exported_and_deleted(
    visit, accessible, articles, services, clock, paid
):
    for days, question in ((70, "How do teams register for football?"), (3, OFFICE), (0, FEES)):
        clock.offset = -timedelta(days=days)
        await paid.start()
        await paid.ask(question)
    await paid.start()
    await services.db.run(
        "update helpdesk.conversations set deletes_at = %s where updated_at < %s",
        (clock() + timedelta(days=20), clock() - timedelta(days=60)),
    )
    page = await visit("/", paid)
    await button(page, "Conversations").click()
    drawer = page.get_by_role("dialog")
    month = f"{(clock() - timedelta(days=70)).astimezone():%B %Y}"
    await expect(drawer.get_by_role("heading", level=3)).to_have_text(["Today", "Last 7 days", month])
    await expect(drawer.locator(".row")).to_have_count(3)
    await expect(drawer).to_contain_text("Paid member · Points: 9")
    await accessible(page)

    await drawer.get_by_role("button", name="To be deleted on").click()
    await expect(page.get_by_text("This conversation will be deleted on")).to_be_visible()
    await ask(page, "Who is the sports secretary?")
    await expect(page.get_by_text("This conversation will be deleted on")).to_have_count(0)

    await button(page, "Menu").click()
    await expect(button(page, "Sign out")).to_be_visible()
    await accessible(page)
    async with page.expect_download() as download:
        await button(page, "Save as a text file").click()
    text = (await (await download.value).path()).read_text("utf-8-sig")
    assert "Who is the sports secretary?" in text
    assert "Sources:\n- Football tournament" in text

    await page.set_viewport_size(DESKTOP)
    await choose(page, "Delete this conversation")
    await accessible(page)
    await button(page, "Delete").click()
    await expect(page.get_by_role("navigation").locator(".row")).to_have_count(2)
    await page.go_back()
    await expect(button(page, "How much is membership?")).to_be_visible()


async def test_the_list_stays_open_if_it_was_opened_while_the_page_loaded(visit, free):
    await free.ask("Hello")
    page, held = await visit(None, free), asyncio.Queue()
    await page.route(re.compile(f"/chat/conversations/{free.conversation}"), held.put_nowait, times=1)
    await page.goto(f"/?conversation={free.conversation}")
    await button(page, "Conversations").click()
    await expect(page.get_by_role("dialog").locator(".row")).to_have_count(1)
    async with page.expect_response(re.compile("/v1/chat/answers")):
        await (await held.get()).continue_()
    await expect(page.get_by_role("dialog").locator(".row")).to_be_visible()


async def test_the_switch_and_the_reply_set_the_language(visit, accessible, articles, paid):
    page = await visit("/", paid)
    await button(page, "Mizo").click()
    await expect(page.locator("html")).to_have_attribute("lang", "lus")
    await expect(button(page, "Membership man engzat nge?")).to_be_visible()
    async with page.expect_request(re.compile("/v1/chat/message")) as first:
        await expect(await ask(page, "Member fee engzat nge?")).to_contain_text("Kan lehkha aṭanga")
    await accessible(page)
    async with page.expect_request(re.compile("/v1/chat/message")) as second:
        await ask(page, "Please reply in English")
    assert [(await each.value).post_data_json["language"] for each in (first, second)] == ["lus", None]
    await expect(button(page, "Send")).to_be_visible()


async def test_with_no_messages_left_the_text_is_kept_and_an_emergency_gets_through(
    visit, accessible, articles, limits, free
):
    limits(free_per_day=0)
    page = await visit("/", free)
    await send(page, FEES)
    refusal = page.locator(".failure")
    await expect(refusal.get_by_role("link", name="Upgrade")).to_be_visible()
    await expect(refusal.get_by_role("link", name="112")).to_have_attribute("href", "tel:112")
    await accessible(page)
    await button(page, "Edit").click()
    await expect(field(page)).to_have_value(FEES)

    await send(page, EMERGENCY)
    await expect(refusal).to_contain_text("If anyone is in danger")
    await expect(refusal.get_by_role("link")).to_have_text(["112", "office@bma.example.org"])

    limits(free_per_day=1)
    await button(page, "Try again").click()
    await expect(answers(page).locator(".contacts").get_by_role("link", name="112")).to_be_visible()
    await expect(page.get_by_text(EMERGENCY).and_(page.locator(".typed"))).to_have_count(1)
    await accessible(page)


async def test_enter_sends_but_not_while_composing_or_past_the_limit(visit, articles, free):
    page = await visit("/", free)
    await field(page).fill("x" * 2003)
    await field(page).press("Enter")
    await expect(page.get_by_text("Characters to remove: 3")).to_be_visible()

    await field(page).fill(FEES)
    for composing in ("isComposing: true", "keyCode: 229"):
        await field(page).evaluate(
            f"(field) => field.dispatchEvent(new KeyboardEvent('keydown', {{key: 'Enter', {composing}}}))"
        )
    await field(page).press("Shift+Enter")
    await expect(field(page)).to_have_value(f"{FEES}\n")
    await expect(page.locator(".message")).to_have_count(0)
    assert await free.used() == 0

    await field(page).press("Enter")
    await expect(answers(page)).to_have_count(1)
    assert await free.used() == 1


async def test_hostile_text_runs_nothing_and_fetches_nothing(visit, services, person):
    details = {"kind": HOSTILE, "number": "1"}
    article = Article(
        id="x",
        language="en",
        title=f"Zebra crossing {HOSTILE}",
        content=f"Zebra crossing {HOSTILE}",
        details=details,
    )
    await store.save(services, [article])
    page = await visit(None, await person(name=HOSTILE), viewport=DESKTOP, bypass_csp=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    await page.goto("/")
    answer = await ask(page, f"Zebra crossing {HOSTILE}")
    await expect(page.locator(".message.user .typed")).to_have_text(f"Zebra crossing {HOSTILE}")
    await expect(page.locator(".row b").first).to_contain_text("<img")
    await answer.locator(".sources button").click()
    await expect(page.locator(".article")).to_contain_text("<script>")

    assert await page.evaluate("window.ran") is None
    assert await page.locator("body script, img:not([src='/logo'])").count() == 0
    schemes = await page.locator("a").evaluate_all("(links) => links.map((link) => link.protocol)")
    assert set(schemes) <= {"https:", "mailto:", "tel:"}
    assert not [url for url in requests if url.endswith(("/x", ".png"))]


async def test_typing_wakes_the_function_that_answers_once(visit, free):
    page, woken = await visit("/", free), []
    page.on("request", lambda request: request.url.endswith("/wake") and woken.append(request))
    async with page.expect_response(re.compile("/chat/wake")) as waking:
        await field(page).press_sequentially("fees")
    assert ((await waking.value).status, len(woken)) == (204, 1)
