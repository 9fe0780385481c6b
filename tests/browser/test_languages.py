"""A language that runs from the right, and correcting a text in the console."""

from playwright.async_api import expect

ARABIC = """
[language]
direction = "rtl"
[app]
own_name = "العربية"
your_message = "اكتب رسالة"
[chat]
greeting = "مرحبا! ماذا تريد أن تعرف؟"
[rules]
common = "ما هل في"
greeting = ["مرحبا"]
"""


async def test_an_admin_corrects_a_text_and_a_member_reads_it_from_the_right(
    visit, accessible, services, admin, free, tmp_path
):
    (tmp_path / "wording").mkdir()
    (tmp_path / "wording/ar.toml").write_text(ARABIC, "utf-8")
    services.desk = services.desk.model_copy(update={"folder": tmp_path, "languages": ["en", "ar", "hi"]})

    page = await visit("/admin#/wording", admin)
    await page.get_by_role("searchbox").fill("would you like to know")
    await expect(page.locator(".rows li")).to_have_count(1)
    await page.locator(".rows button").click()
    await page.get_by_role("textbox").fill("أهلا {name}!")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("dialog .problem")).to_contain_text("cannot fill in {name}")
    await accessible(page)
    await page.get_by_role("textbox").fill("أهلا وسهلا!")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator(".rows .badge")).to_have_text("Corrected")

    page = await visit("/?language=ar", free)
    await page.get_by_role("textbox").fill("مرحبا")
    await page.get_by_role("button", name="Send").click()
    reply = page.locator(".assistant .bubble").last
    await expect(reply).to_have_text("أهلا وسهلا!")
    await expect(page.locator("html")).to_have_attribute("dir", "rtl")
    assert (await page.locator(".user .bubble").bounding_box())["x"] < (await reply.bounding_box())["x"]
    await accessible(page)
