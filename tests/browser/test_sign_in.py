"""The ways in, and what happens when a token runs out."""

import json

import pytest
from playwright.async_api import expect

from tests import desk
from tests.browser.member import FEES, answers, ask, button, choose, field, send
from tests.stand_ins.server import serving
from tests.stand_ins.supabase import ANON_KEY, SupabaseStandIn, id_of

EMAIL = "mawii@example.org"


@pytest.fixture
def supabase():
    stand_in = SupabaseStandIn()
    with serving(stand_in.app) as stand_in.url:
        yield stand_in


@pytest.fixture
def environment(environment, request):
    if "supabase" not in request.fixturenames:
        return environment
    return environment | {
        "SUPABASE_URL": request.getfixturevalue("supabase").url,
        "SUPABASE_ANON_KEY": ANON_KEY,
    }


async def ask_for_code(page, email=EMAIL):
    await page.get_by_label("E-mail address").fill(email)
    await button(page, "Send me a code").click()
    await expect(page.get_by_text(f"We sent a code to {email}")).to_be_visible()


async def give_code(page, code):
    await page.get_by_label("Code", exact=True).fill(code)
    await button(page, "Sign in").click()


async def sign_in(page, supabase, email=EMAIL):
    await ask_for_code(page, email)
    await give_code(page, supabase.codes[email])
    await expect(page.get_by_role("dialog")).to_have_count(0)


async def expire(page):
    """Puts an expired token in place of the page's own."""
    module = "await import(document.querySelector('link[href$=\"session.js\"]').href)"
    member = await page.evaluate(f"async () => ({module}).owner()")
    token = json.dumps(desk.token(member, exp=1))
    await page.evaluate(f"async () => {{ ({module}).session.token = {token} }}")


async def test_an_e_mail_code_leads_to_the_conversation_that_was_asked_for(
    visit, accessible, articles, supabase, client
):
    member = desk.Person(client, id_of(EMAIL), desk.token(id_of(EMAIL)))
    await member.ask(FEES)
    page = await visit(f"/?conversation={member.conversation}")
    await expect(page.get_by_role("link", name="112")).to_be_visible()
    await accessible(page)
    await ask_for_code(page)
    await page.reload()
    await give_code(page, "wrong")
    await expect(page.get_by_role("alert")).to_have_text("That code is wrong or has expired.")
    await accessible(page)
    await give_code(page, f" {supabase.codes[EMAIL]} ")
    await expect(answers(page)).to_contain_text("₹500")

    await field(page).fill("Something private")
    await choose(page, "Sign out")
    await expect(page.get_by_label("E-mail address")).to_be_visible()
    assert "private" not in await page.evaluate("JSON.stringify(localStorage)")
    assert supabase.sessions == {}


async def test_an_expired_token_is_renewed_and_nothing_typed_is_lost(visit, articles, supabase):
    page = await visit("/")
    await sign_in(page, supabase)
    await expect(page.get_by_text("5 of 5 messages left")).to_be_visible()
    await expire(page)
    supabase.down = True
    await send(page, FEES)
    await expect(button(page, "Try again")).to_be_visible()
    supabase.down = False
    await button(page, "Try again").click()
    await expect(answers(page)).to_have_count(1)
    assert supabase.renewals == 1

    await expire(page)
    supabase.sessions.clear()
    await send(page, "When is the office open?")
    await sign_in(page, supabase)
    await expect(answers(page).nth(1)).to_contain_text("Saturdays")


async def test_one_member_s_message_is_never_sent_as_the_next_to_sign_in(visit, services, articles, supabase):
    page = await visit("/")
    await sign_in(page, supabase)
    await expect(page.get_by_text("5 of 5 messages left")).to_be_visible()
    await expire(page)
    supabase.sessions.clear()
    await send(page, FEES)
    async with page.expect_navigation():
        await sign_in(page, supabase, "other@example.org")
    await expect(button(page, "How much is membership?")).to_be_visible()
    await expect(page.get_by_text(FEES)).to_have_count(0)
    assert await services.db.value("select count(*) from helpdesk.conversations") == 0


@pytest.mark.settings(HELPDESK_DEMO="1")
async def test_the_demo_signs_in_with_one_tap_in_either_language(visit, accessible, articles):
    page = await visit("/")
    await button(page, "Mizo").click()
    await expect(button(page, "Fee pe member")).to_be_visible()
    await accessible(page)
    await button(page, "Fee pe member").click()
    await expect(page.get_by_text("30 zînga 30")).to_be_visible()


@pytest.mark.settings(HELPDESK_DEMO="1")
async def test_the_demo_has_a_volunteer_and_undoes_no_upgrade(visit, admin):
    console = await visit("/admin")
    await button(console, "Volunteer").click()
    await expect(console.get_by_role("heading", name="Inbox")).to_be_visible()

    page = await visit("/")
    await button(page, "Free member").click()
    await expect(page.get_by_text("5 of 5 messages left")).to_be_visible()
    [member] = (await admin.get("/admin/members", search="Demo Free")).json()["members"]
    await admin.post("/admin/members", {"id": member["id"], "plan": "paid"})
    await choose(page, "Sign out")
    await button(page, "Free member").click()
    await expect(page.get_by_text("30 of 30 messages left")).to_be_visible()


@pytest.mark.settings(HELPDESK_DESK="civic")
async def test_a_guest_who_signs_in_carries_on_where_they_were(visit, samples, supabase):
    page = await visit("/?language=en")
    await ask(page, "What is the fine for dumping rubbish?")
    await field(page).fill("And who")
    await choose(page, "Sign in")
    async with page.expect_navigation():
        await sign_in(page, supabase)
    await expect(answers(page)).to_have_count(1)
    await expect(field(page)).to_have_value("And who")
    await choose(page, "Sign out")
    await expect(field(page)).to_have_value("")
    await expect(answers(page)).to_have_count(0)


async def test_with_no_way_to_sign_in_the_page_says_where_to_go(visit):
    page = await visit("/")
    await expect(page.get_by_text("sign in to our app or website")).to_be_visible()
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("link", name="112")).to_be_visible()
