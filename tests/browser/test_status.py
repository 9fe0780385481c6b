"""What a volunteer reads on the Status screen."""

from playwright.async_api import expect

from tests.channels import configure
from tests.stand_ins.gemini import Act


async def test_status_says_what_fails_and_what_to_do_until_it_is_mended(
    visit, accessible, articles, gemini, resend, services, paid, person, escalate, cron, clock
):
    volunteer, key = await person(name="Lal", role="volunteer"), services.settings.resend_api_key
    await cron("maintain")
    gemini.usually = gemini.embedding_usually = Act(status=400)
    configure(services, resend_api_key="revoked")
    await paid.ask("How much is membership?")
    await escalate(paid)

    page = await visit("/admin#/status", volunteer)
    troubles = page.locator(".card .callout")
    await expect(troubles).to_contain_text(["Resend does not accept", "Gemini refuses"])
    await expect(troubles).to_contain_text(["RESEND_API_KEY", "GEMINI_THINKING_LEVEL"])
    await expect(page.locator(".row-top .badge")).to_have_text(["Quoted", "Reach nobody"])
    await accessible(page)

    gemini.reset()
    configure(services, resend_api_key=key)
    clock.advance(minutes=5)
    await cron("maintain")
    await page.reload()
    await expect(page.locator(".row-top .badge")).to_have_text(["Written", "Reach 1 of 1 staff"])
    await expect(page.get_by_text("Needs attention")).to_be_hidden()
