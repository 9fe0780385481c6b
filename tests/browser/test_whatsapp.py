"""The screens around WhatsApp: linking a phone, and a WhatsApp conversation in the console."""

from io import BytesIO

from PIL import Image
from playwright.async_api import expect

from tests.browser.member import FEES, button
from tests.browser.screens import fits

NUMBER = "919800000001"


async def test_a_member_links_their_phone_and_staff_see_what_came_and_went(
    visit, articles, paid, admin, meta, phones
):
    chat, phone = await visit("/", paid), phones(NUMBER)
    await button(chat, "Menu").click()
    await button(chat, "Ask on WhatsApp").click()
    link = await chat.get_by_role("link", name="Open WhatsApp").get_attribute("href")
    await phone.ask(link.partition("?text=")[2])

    picture = BytesIO()
    Image.new("RGB", (1200, 500), "teal").save(picture, "JPEG")
    meta.files = {"voice": b"OggS", "photo": picture.getvalue()}
    await phone.ask(audio={"id": "voice", "mime_type": "audio/ogg"})
    await phone.ask(image={"id": "photo", "caption": FEES})
    await phone.ask("Talk to a person")
    [conversation] = (await paid.get("/chat/conversations")).json()["conversations"]
    console = await visit(f"/admin?conversation={conversation['id']}", admin)
    await button(console, "Play the voice note").click()
    await expect(console.locator("audio")).to_be_visible()
    await button(console, "Show the photo").click()
    await expect(console.get_by_alt_text("The member's photo")).to_be_visible()
    await console.get_by_label("Reply", exact=True).fill("Come on Saturday.")
    await button(console, "Send").click()
    await expect(console.locator(".message.staff")).to_contain_text("Sent on WhatsApp")
    assert phone.got[-1].text.endswith("Come on Saturday.")
    meta.script = [131047]
    await console.get_by_label("Reply", exact=True).fill("Bring the form.")
    await button(console, "Send").click()
    await expect(console.locator(".message.staff").last).to_contain_text("Waiting for them to write")
    await fits(console)

    await chat.reload()
    await button(chat, "Menu").click()
    await button(chat, "Ask on WhatsApp").click()
    await expect(chat.get_by_role("dialog")).to_contain_text(f"+{NUMBER}")
    await button(chat, "Unlink").click()
    await expect(chat.get_by_text("no longer linked")).to_be_visible()
