"""The demo's phone, from a question in Mizo to a volunteer's reply."""

import httpx
import pytest
from playwright.async_api import expect

from infra.local import demo, phone
from infra.site import Site
from tests.browser.member import button

pytestmark = pytest.mark.settings(HELPDESK_DEMO="true")


@pytest.fixture
async def site(serving, services):
    async def app(scope, receive, send):
        await whole(scope, receive, send)

    async with serving(app) as url:
        whole = phone.around(demo.around(Site(services), services), services, url)
        yield url


async def write(page, text):
    await page.get_by_label("Message", exact=True).fill(text)
    await button(page, "Send").click()


async def test_a_member_asks_in_mizo_and_a_volunteers_reply_comes_to_the_same_chat(
    visit, accessible, articles, admin
):
    page = await visit("/demo/phone/")
    latest = page.locator(".message:not(.own)").last
    hint = page.get_by_text("Write to the desk as a member would")
    await expect(hint).to_be_visible()
    await accessible(page)
    await write(page, "Kum khat member fee engzat nge ni?")
    await expect(latest).to_contain_text("₹500 a ni")
    await expect(latest).to_contain_text("Member fee")
    await expect(hint).to_be_hidden()
    await write(page, "Mihring biak ka duh")
    await expect(latest).to_contain_text("volunteer")
    await accessible(page)

    console = await visit("/admin", admin)
    await console.get_by_role("link", name="Demo Paid Member").click()
    await console.get_by_role("textbox", name="Reply").fill("Chibai! <b>Ka lo</b> pui ang che.")
    await console.keyboard.press("Control+Enter")
    await expect(latest).to_contain_text("Chibai! <b>Ka lo</b> pui ang che.")

    await page.get_by_label("This phone belongs to").select_option("stranger")
    await expect(page.locator(".message")).to_have_count(0)
    await page.locator("#starters button").first.click()
    await expect(latest).to_be_visible()
    await expect(latest).not_to_contain_text("₹500")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "https://other.example.org"}, 403),
        ({"X-Forwarded-For": "203.0.113.7"}, 403),
        pytest.param({}, 404, marks=pytest.mark.settings(HELPDESK_DEMO="false")),
        pytest.param({}, 404, marks=pytest.mark.settings(WHATSAPP_TOKEN="a real one")),
    ],
)
async def test_the_phone_is_only_for_the_demos_own_pages(site, headers, status):
    async with httpx.AsyncClient(base_url=site) as client:
        response = await client.post("/demo/phone/look", json={"owner": "paid"}, headers=headers)
    assert response.status_code == status
