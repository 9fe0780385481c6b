"""Streams, proxies and connections that fail."""

import asyncio
import re
import threading

import httpx
import pytest
from playwright.async_api import expect

from infra.local.processes import free_port
from tests.browser.member import FEES, answers, ask, button, field, saved, send
from tests.programs import system_program
from tests.stand_ins.gemini import Act

MESSAGE = re.compile("/v1/chat/message")
FIRST, SECOND = "Annual membership costs ₹500 a year.", "Life membership costs ₹5,000, paid once."
ANSWER = {"response": f"{FIRST} {SECOND}"}


@pytest.fixture
async def nginx(site, tmp_path):
    """A proxy with every default, buffering among them."""
    program, port = system_program("nginx"), free_port()
    folders = "".join(
        f"{kind}_temp_path .; " for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {folders}
            server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {site}; }} }} }}"""
    )
    process = await asyncio.create_subprocess_exec(
        program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"
    )
    url = f"http://127.0.0.1:{port}"
    async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(retries=6)) as client:
        await client.get(url)
    yield url
    process.terminate()
    await process.wait()


async def test_behind_a_default_nginx_text_shows_before_the_model_has_finished(
    visit, nginx, articles, gemini, free
):
    finish = threading.Event()
    gemini.script = [Act(ANSWER, piece=10, hold=finish)]
    page = await visit("/", free, base_url=nginx)
    await send(page, FEES)
    await expect(page.locator(".message.assistant")).to_have_text(FIRST)
    await expect(answers(page)).to_have_count(0)
    finish.set()
    await expect(answers(page)).to_contain_text(SECOND)


async def test_a_cut_stream_shows_as_incomplete_and_a_buffered_one_whole(
    visit, accessible, articles, gemini, free
):
    async def cut(route):
        response = await route.fetch()
        await route.fulfill(response=response, body=(await response.text()).partition("event: done")[0])

    async def buffered(route):
        await route.fulfill(response=await route.fetch())

    gemini.script = [Act(ANSWER, piece=10)]
    page = await visit("/", free)
    await page.route(MESSAGE, cut)
    await send(page, FEES)
    await expect(page.get_by_text("This answer is incomplete")).to_be_visible()
    await expect(page.locator(".message.assistant")).to_contain_text(FIRST)
    await accessible(page)

    await page.route(MESSAGE, buffered)
    await button(page, "Try again").click()
    await expect(answers(page)).to_contain_text(SECOND)
    await expect(page.locator(".message")).to_have_count(2)
    assert (len(await saved(free)), await free.used(), len(gemini.generations)) == (2, 1, 1)


async def test_a_long_answer_shows_from_its_top_and_lets_the_reader_scroll(visit, articles, gemini, free):
    finish = threading.Event()
    gemini.usually = Act({"response": "\n\n".join([FIRST] * 25 + [SECOND])}, piece=30, hold=finish)
    page = await visit("/", free)
    await send(page, FEES)
    lines = page.locator(".assistant .prose p")
    await expect(lines).to_have_count(25)
    await expect(lines.first).to_be_in_viewport()
    await page.locator(".thread").evaluate("(thread) => thread.scrollTo(0, thread.scrollHeight)")
    finish.set()
    await expect(answers(page)).to_have_count(1)
    await expect(lines.nth(24)).to_be_in_viewport()

    untouched = await ask(page, "And how much is life membership?")
    await expect(untouched.locator("p").first).to_be_in_viewport()


async def test_a_reply_that_was_lost_on_the_way_is_there_once_after_a_reload(visit, articles, free):
    async def lose(route):
        await route.fetch()
        await route.abort()

    page = await visit("/", free)
    await page.route(MESSAGE, lose)
    await send(page, FEES)
    await expect(button(page, "Try again")).to_be_visible()
    await page.goto("/")
    await expect(answers(page)).to_contain_text("₹500")
    await expect(page.locator(".message")).to_have_count(2)
    await expect(button(page, "Try again")).to_have_count(0)
    assert await free.used() == 1


async def test_try_again_after_a_reload_uses_the_same_key_and_keeps_the_draft(visit, articles, free):
    page = await visit("/", free)
    await page.route(MESSAGE, lambda route: route.abort(), times=1)
    async with page.expect_request(MESSAGE) as first:
        await send(page, FEES)
    await field(page).fill("And for life?")
    await expect(button(page, "Try again")).to_be_visible()
    await page.reload()
    await expect(field(page)).to_have_value("And for life?")
    async with page.expect_request(MESSAGE) as second:
        await button(page, "Try again").click()
    await expect(answers(page)).to_contain_text("₹500")
    assert (await first.value).headers["idempotency-key"] == (await second.value).headers["idempotency-key"]
    assert [role for role, _ in await saved(free)] == ["user", "assistant"]


async def test_a_message_for_a_conversation_deleted_elsewhere_moves_to_a_new_one(visit, articles, free):
    await free.ask("When is the office open?")
    page = await visit(f"/?conversation={free.conversation}", free)
    await expect(answers(page)).to_have_count(1)
    await free.request("DELETE", f"/chat/conversations/{free.conversation}")
    await send(page, FEES)
    await expect(answers(page)).to_have_count(0)
    await button(page, "Try again").click()
    await expect(answers(page)).to_contain_text("₹500")


async def test_offline_the_page_opens_with_the_contacts_and_sends_once_it_can(
    visit, accessible, articles, free
):
    page = await visit("/", free, service_workers="allow")
    await expect(field(page)).to_be_visible()
    await page.evaluate(
        """async () => {
            await navigator.serviceWorker.ready;
            const copied = () => caches.match("/", {ignoreVary: true});
            while (!(await copied())) await new Promise((resolve) => setTimeout(resolve, 50));
        }"""
    )
    await page.context.set_offline(True)
    await page.reload()
    await expect(page.get_by_text("You are offline")).to_be_visible()
    await expect(page.get_by_role("link", name="112")).to_have_attribute("href", "tel:112")
    await send(page, FEES)
    await expect(button(page, "Try again")).to_be_visible()
    await accessible(page)
    await button(page, "Talk to a person").click()
    await expect(page.get_by_role("link", name="office@bma.example.org")).to_be_visible()
    await page.keyboard.press("Escape")

    await page.context.set_offline(False)
    await expect(answers(page)).to_contain_text("₹500")
    assert await free.used() == 1
