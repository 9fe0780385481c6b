"""What a member does in the chat. `page` may also be the widget's frame."""

from playwright.async_api import expect

FEES = "How much does annual membership cost?"
OFFICE = "When is the office open?"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page):
    return page.locator(".composer textarea")


def answers(page):
    """Only whole answers have a line of notes under them."""
    return page.locator(".message.assistant:has(.meta)")


async def send(page, text):
    await field(page).fill(text)
    await page.locator(".composer form > button").click()


async def ask(page, text):
    before = await answers(page).count()
    await send(page, text)
    await expect(answers(page)).to_have_count(before + 1)
    return answers(page).nth(before)


async def choose(page, item):
    await button(page, "Menu").click()
    await page.get_by_role("dialog").get_by_role("button", name=item, exact=True).click()


async def saved(person):
    """The roles and texts in the person's latest conversation, as the desk has them."""
    person.conversation = (await person.get("/chat/conversations")).json()["conversations"][0]["id"]
    return [(message["role"], message["content"]) for message in await person.messages()]
