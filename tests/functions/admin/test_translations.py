"""An article's languages, as one of them changes, is removed or is restored."""

import pytest

from shared.knowledge import store
from shared.knowledge.article import Article
from tests.functions.admin.test_articles import opened, put

pytestmark = pytest.mark.usefixtures("articles")


async def change(admin, language, old, new):
    text = next(text for text in (await opened(admin))["texts"] if text["language"] == language)
    assert old in text["content"]
    await put(admin, text | {"content": text["content"].replace(old, new)})


async def withheld(admin):
    texts = (await opened(admin))["texts"]
    return {text["language"]: text["stale_figures"] for text in texts if text["stale_figures"]}


async def test_mizo_members_get_the_new_english_fee_until_the_mizo_is_corrected(admin, paid):
    async def ask():
        await paid.start(language="lus")
        reply = await paid.ask("Kum khat member fee chu engzat nge?")
        source = (await paid.get("/chat/articles/fees", language="lus")).json()
        return reply["content"], source["language"]

    assert "₹500" in (await ask())[0]
    await change(admin, "en", "₹500", "₹600")
    content, language = await ask()
    assert ("₹600" in content, "₹500" in content, language) == (True, False, "en")

    await change(admin, "lus", "Dam chhûng", "Dam chhung")  # Now the later text, but no more right.
    assert await withheld(admin) == {"lus": ["₹500"]}
    await change(admin, "lus", "₹500", "₹600")
    assert (await withheld(admin), (await opened(admin))["outdated"]) == ({}, [])
    assert (await ask())[1] == "lus"


@pytest.mark.parametrize(
    ("english", "mizo", "old", "new", "stale"),
    [
        ("It is ₹500.", "₹500 a ni.", "₹500", "free", ["₹500"]),
        ("It is ₹500.", "₹500 a ni.", "₹500", "Rs. 500", []),
        ("It is ₹500.", "₹500 a ni.", "₹500", "₹500, or ₹200 for students", []),
        ("It is ₹500.", "₹500 a ni. Zirlai ₹200.", "It is", "It costs", []),
        ("₹500 to join, ₹500 to renew.", "₹500 leh ₹500.", "₹500 to join", "₹600 to join", ["₹500"]),
        ("It is on 6 March.", "March ni 6-ah a ni.", "March", "April", ["March ni 6"]),
        ("Call 98450 12345.", "98450 12345 be rawh.", "12345", "54321", ["98450 12345"]),
        ("Open on Saturday.", "Inrinni-ah hawn a ni.", "Saturday", "Sunday", ["Inrinni"]),
    ],
)
async def test_only_a_figure_that_changed_withholds_a_text(admin, services, english, mizo, old, new, stale):
    texts = {"en": english, "lus": mizo}
    await store.save(
        services, [Article(id="fees", title="Fee", language=k, content=v) for k, v in texts.items()]
    )
    await change(admin, "en", old, new)
    assert (await withheld(admin)).get("lus", []) == stale
    assert (await opened(admin))["outdated"] == ["lus"]


async def test_a_wording_is_checked_against_the_text_that_is_in_use(admin):
    await change(admin, "en", "₹500", "₹600")
    for fee, status in (("₹500", 400), ("₹600", 200)):
        wording = {"language": "lus", "content": f"{fee} a ni.", "questions": ["Engzat nge?"]}
        assert (await admin.post("/admin/articles/fees/wordings", wording)).status_code == status


async def test_a_flagged_text_that_changes_a_figure_is_the_newer(admin):
    await change(admin, "lus", "Dam chhûng", "Dam chhung")
    await change(admin, "en", "₹500", "₹600")
    assert await withheld(admin) == {"lus": ["₹500"]}
    await admin.request("DELETE", "/admin/articles/fees/outdated/lus")
    assert await withheld(admin) == {}


async def test_a_text_is_withheld_only_while_a_newer_one_is_there(admin):
    await change(admin, "en", "₹500", "₹600")
    await admin.request("DELETE", "/admin/articles/fees?only=en")
    assert await withheld(admin) == {}
    latest = (await admin.get("/admin/articles/fees/versions")).json()["versions"][0]
    await admin.post(f"/admin/articles/fees/versions/{latest['version']}/restore")
    assert await withheld(admin) == {"lus": ["₹500"]}


async def test_restoring_an_article_keeps_its_flags_and_leaves_a_removed_translation_out(admin):
    await change(admin, "en", "₹500", "₹600")
    await admin.request("DELETE", "/admin/articles/fees")
    assert (await admin.post("/admin/articles/fees/restore")).json()["outdated"] == ["lus"]
    assert await withheld(admin) == {"lus": ["₹500"]}

    await admin.request("DELETE", "/admin/articles/fees?only=lus")
    await admin.request("DELETE", "/admin/articles/fees")
    for _ in range(2):
        restored = (await admin.post("/admin/articles/fees/restore")).json()
        assert [text["language"] for text in restored["texts"]] == ["en"]


async def test_a_translation_that_returns_is_older_than_what_changed_meanwhile(admin):
    await admin.request("DELETE", "/admin/articles/fees?only=lus")
    await change(admin, "en", "₹500", "₹600")
    mizo = (await admin.get("/admin/articles/fees/versions")).json()["versions"][-1]
    await admin.post(f"/admin/articles/fees/versions/{mizo['version']}/restore")
    assert await withheld(admin) == {"lus": ["₹500"]}


async def test_an_earlier_text_comes_back_with_todays_settings(admin):
    for settings in ({"active": False, "public": True}, {"active": True, "public": False}):
        await put(admin, *(text | settings for text in (await opened(admin))["texts"]))
    latest = (await admin.get("/admin/articles/fees/versions")).json()["versions"][0]
    assert not latest["article"]["active"]
    restored = await admin.post(f"/admin/articles/fees/versions/{latest['version']}/restore")
    assert [(text["active"], text["public"]) for text in restored.json()["texts"]] == [(True, False)] * 2
