"""Choices in the chat and in the staff's transcript, and the language that the chat speaks."""

import pytest
from playwright.async_api import expect

from shared.knowledge import store
from shared.knowledge.article import Article
from tests.browser.member import FEES, OFFICE, answers, ask, button, choose
from tests.browser.screens import fits
from tests.unsure import unsure  # noqa: F401

HANDBOOK = Article(
    id="handbook",
    language="en",
    title="Hall <b>rules</b> & *terms*",
    content="## Deposit\n\nThe hall deposit is ₹2,000, and comes back within a week of the booking.",
)


@pytest.mark.usefixtures("articles", "unsure")
async def test_a_choice_is_taken_with_one_tap_and_staff_see_which(
    visit, accessible, services, limits, free, admin
):
    await store.save(services, [HANDBOOK])
    limits(free_per_day=1)
    page = await visit("/", free)
    offer = await ask(page, "How much is the deposit for the hall?")
    first = offer.locator(".choices button").first
    await expect(first.locator("b")).to_have_text(HANDBOOK.title)
    await expect(first).to_contain_text("Deposit")
    await expect(first).to_contain_text("₹2,000")
    await expect(offer).not_to_contain_text("Send a number")
    await expect(page.locator(".unseen[aria-live]")).to_contain_text("*terms* Deposit The hall")
    await fits(page)
    await accessible(page)

    await first.dblclick()
    await expect(answers(page)).to_have_count(2)
    await expect(answers(page).last).to_contain_text("comes back within a week")
    source = answers(page).last.locator(".sources button").first
    card, title = await source.bounding_box(), await source.locator("b").bounding_box()
    assert title["y"] + title["height"] / 2 == pytest.approx(card["y"] + card["height"] / 2, abs=2)
    await page.reload()
    await expect(first).to_have_attribute("aria-current", "true")
    await expect(answers(page)).to_have_count(2)

    await button(page, "None of these").click()
    await expect(answers(page).nth(2).locator(".contacts")).to_contain_text("office@bma.example.org")
    await expect(answers(page).nth(2).locator(".contacts + p a")).to_have_text("112")
    await expect(button(page, "None of these")).to_be_hidden()
    await expect(button(answers(page).nth(2), "Talk to a person")).to_have_count(0)
    await accessible(page)

    console = await visit(f"/admin#/conversations/{page.url.partition('conversation=')[2]}", admin)
    for text in ("Offered choices", "Member took choice 1", "None of the choices helped"):
        await expect(console.locator(".transcript")).to_contain_text(text)


@pytest.mark.usefixtures("articles", "unsure")
async def test_with_only_emergency_contacts_the_reply_that_no_choice_helped_offers_a_person(
    visit, services, paid
):
    emergency = [contact for contact in services.desk.contacts if contact.emergency]
    services.desk = services.desk.model_copy(update={"contacts": emergency})
    page = await visit("/", paid)
    await expect(button(await ask(page, FEES), "Talk to a person")).to_have_count(0)
    await button(page, "None of these").click()
    await button(answers(page).nth(1), "Talk to a person").click()
    await expect(page.get_by_label("What do you need help with?")).to_be_visible()


async def test_the_chat_follows_the_members_writing_until_they_choose_a_language(visit, articles, paid):
    page = await visit("/", paid)
    html = page.locator("html")
    await expect(await ask(page, "Member fee engzat nge?")).to_contain_text("₹500 a ni")
    await expect(html).to_have_attribute("lang", "lus")
    await ask(page, OFFICE)
    await expect(html).to_have_attribute("lang", "en")

    await choose(page, "Mizo")
    await expect(html).to_have_attribute("lang", "lus")
    await page.reload()
    await expect(answers(page)).to_have_count(2)
    await expect(await ask(page, "membership fees")).to_contain_text("₹500 a ni")
    await expect(await ask(page, FEES)).to_contain_text("₹500 a year")
    await page.reload()
    await expect(answers(page)).to_have_count(4)
    await expect(html).to_have_attribute("lang", "lus")
