"""What an admin sees while leading questions to passages, on a phone."""

from dataclasses import replace

import pytest
from playwright.async_api import expect

from shared.knowledge import store
from tests import desk
from tests.browser.member import button
from tests.browser.screens import fits, submit
from tests.functions.admin.test_teaching import DOG, MEETUP, PETS, WHEN
from tests.knowledge import article
from tests.unsure import amend_search

pytestmark = pytest.mark.usefixtures("articles")


@pytest.fixture
def sound(accessible):
    async def check(page):
        await accessible(page)
        await fits(page)

    return check


def unsure():
    return amend_search(lambda found: replace(found, confidence=0.2, answer=[]))


async def test_the_admin_sees_the_quote_and_mends_it_before_publishing(visit, admin, free, services, sound):
    await store.save(services, [article("meetup", MEETUP)])
    with unsure():
        await free.ask(DOG)
    page = await visit("/admin#/gaps", admin)
    await page.get_by_role("link", name="dog").click()
    await page.get_by_role("radio", name="Meetup").check()
    quote = page.get_by_role("region", name="Quote in English")
    await expect(quote).to_contain_text(WHEN)
    await expect(quote).to_contain_text("This does not mention “bring” or “dog”.")
    await expect(quote).to_be_in_viewport()
    await sound(page)

    await button(page, "Choose another passage").click()
    await expect(button(page, "Quote this")).to_have_count(2)
    await sound(page)
    await button(page.get_by_role("dialog").locator(".quote", has_text=PETS), "Quote this").click()
    await expect(quote).to_contain_text(PETS)
    await page.reload()
    await expect(quote).to_contain_text(PETS)
    await button(page, "Add a sentence").click()
    await page.get_by_label("The answer, in English").fill("You may bring a guide dog.")
    await sound(page)
    await submit(page, "Add to the article")
    await expect(quote).to_contain_text("guide dog")
    await expect(quote).not_to_contain_text("does not mention")
    await button(page, "Publish").click()
    await expect(page.locator(".toast")).to_contain_text("1 person will see")

    await page.goto("/admin#/articles/edit/meetup")
    await expect(page.locator(".phrasing")).to_contain_text("guide dog")
    await button(page, "Add questions").click()
    await page.get_by_label("Questions, one on each line").fill("What is for lunch?\nDo I cook?")
    await expect(quote).to_contain_text("potluck")
    await sound(page)
    await submit(page, "Add")
    await page.get_by_role("button", name="Do I cook? Food").click()
    await button(page, "Choose another passage").click()
    await button(page.get_by_role("dialog").locator(".quote", has_text=WHEN), "Quote this").click()
    await expect(quote).to_contain_text(WHEN)
    await submit(page, "Save")
    await expect(page.locator(".phrasing")).to_contain_text(["guide dog", WHEN, "potluck"])
    await sound(page)


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_an_answer_written_for_a_guest_is_one_that_guests_may_read(visit, client, admin, sound):
    started = (await client.post("/chat/start")).json()
    guest = desk.Person(client, None, started["guest_token"], started["conversation_id"])
    await guest.ask("Is there a hostel for students?")
    page = await visit("/admin#/gaps", admin)
    await page.get_by_role("link", name="hostel").click()
    await page.get_by_label("Search articles").fill("office")
    await page.get_by_role("radio", name="Office hours").check()
    await expect(page.locator(".callout")).to_contain_text("1 guest asked, but this article is hidden")
    await sound(page)
    await button(page, "Write a new article").click()
    await expect(page.get_by_label("Guests may read it")).to_be_checked()
    await page.locator("[name=content-en]").fill("The hostel has 20 beds.")
    await button(page, "Save").click()
    await expect(page.get_by_role("region", name="Quote in English")).to_contain_text("20 beds")
    await button(page, "Publish").click()
    await expect(page.get_by_text("No gaps.")).to_be_visible()
    assert "20 beds" in (await guest.ask("Is there a hostel for students?"))["content"]


async def test_a_taken_choice_is_accepted_or_declined_with_one_tap(visit, admin, free, paid, sound):
    for member, question in ((free, "Is the office open on Saturdays?"), (paid, "How do teams register?")):
        with unsure():
            await member.ask(question)
        await member.ask("1")
    page = await visit("/admin#/gaps", admin)
    await page.get_by_role("button", name="Proposed 2").click()
    await expect(page.locator(".proposal")).to_contain_text(["sports secretary", "10 am"])
    await sound(page)
    await button(page, "Decline").first.click()
    await button(page, "Undo").click()
    await expect(button(page, "Decline")).to_have_count(2)
    await button(page, "Decline").first.click()
    await expect(button(page, "Accept")).to_have_count(1)
    await button(page, "Accept").click()
    await expect(page.get_by_text("now leads to")).to_be_visible()
    await expect(page.get_by_role("button", name="Proposed")).to_have_text("Proposed")
    await sound(page)
    await page.get_by_role("link", name="Office hours").click()
    await expect(page.locator(".phrasing")).to_contain_text("Is the office open on Saturdays?")


async def test_a_tried_question_shows_the_members_reply_with_choices_to_tap(visit, admin, sound):
    page = await visit("/admin#/articles/try", admin)
    reply = page.get_by_role("region", name="Reply")
    await page.get_by_label("Question", exact=True).fill("When is the office open?")
    with unsure():
        await button(page, "Ask").click()
        await reply.get_by_role("button", name="Office hours").click()
    await expect(reply.locator(".said").last).to_contain_text("Source: Office hours")
    await sound(page)
    await page.get_by_label("Question", exact=True).fill("Xylophone zebra?")
    await button(page, "Ask").click()
    await expect(reply).to_contain_text("No answer")
    await sound(page)
