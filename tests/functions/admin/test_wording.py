import pytest

from shared.services import Services


async def text_of(admin, key, language="lus"):
    texts = (await admin.get(f"/admin/wording/{language}")).json()["texts"]
    return next(each for each in texts if each["key"] == key)


async def correct(admin, key, text, was=None, language="lus"):
    body = {"text": text, "was": was or (await text_of(admin, key, language))["text"]}
    return await admin.request("PUT", f"/admin/wording/{language}/{key}", json=body)


async def test_a_correction_reaches_an_instance_that_has_not_seen_it_and_can_be_taken_back(
    admin, free, services, client
):
    original = (await text_of(admin, "chat.greeting"))["text"]
    assert (await correct(admin, "chat.greeting", "Chibai, ṭhian!")).json()["original"] == original
    await correct(admin, "app.send", "Thawn rawh le")
    await free.start("lus")

    new = Services(services.settings)
    services.desk, services.edits = new.desk, new.edits
    assert (await free.ask("Chibai"))["content"] == "Chibai, ṭhian!"
    about = (await client.get("/desk", params={"language": "lus"})).json()
    assert about["wording"]["app"]["send"] == "Thawn rawh le"
    assert (await text_of(admin, "app.send", "en"))["text"] == "Send"

    assert (await correct(admin, "chat.greeting", "Hei!", was=original)).status_code == 409
    await correct(admin, "chat.greeting", original)
    assert services.desk.corrections == {"lus": {"app.send": "Thawn rawh le"}}


@pytest.mark.parametrize(
    ("key", "text", "reason"),
    [
        ("chat.rewards", "Point i nei.", "Keep {points}"),
        ("chat.rewards", "{points} {hming}", "cannot fill in {hming}"),
        ("chat.rewards", "{points} {points.__class__}", "only around a placeholder"),
        ("chat.thanks", " ", "empty"),
        ("handover.unread_subject", "{desk}\nBcc: x", "one line"),
        ("letter_text.months", "January", "twelve"),
        ("app_letter.request", "Chibai", "asking for a letter"),
    ],
)
async def test_a_text_that_would_not_work_is_refused(admin, key, text, reason):
    response = await correct(admin, key, text)
    assert (response.status_code, reason in response.json()["error"]["message"]) == (400, True)


async def test_only_an_admin_corrects_and_only_texts(admin, paid):
    assert (await correct(paid, "chat.thanks", "x", was="y")).status_code == 403
    assert (await correct(admin, "rules.common", "x", was="y")).status_code == 404
    assert (await admin.get("/admin/wording/fr")).status_code == 404
