"""Changing several articles at once, and articles that disagree."""

import pytest

from shared.knowledge import store
from shared.knowledge.article import Article

pytestmark = pytest.mark.usefixtures("articles")


async def change(admin, **body):
    return await admin.request("POST", "/admin/articles", json=body)


async def found(admin, services, content, **fields):
    await store.save(
        services, [Article(id="notice", title="Notice", language="en", content=content, **fields)]
    )
    return (await admin.get("/admin/disagreements")).json()["findings"]


async def test_a_change_reaches_every_language_and_no_article_that_was_not_listed(admin, services):
    assert (await change(admin, ids=["fees"], set={"public": True})).json()["changed"] == 1
    rows = await services.db.all("select id, category, edited from helpdesk.articles where public")
    assert rows == [{"id": "fees", "category": "membership", "edited": ["public"]}] * 2
    assert (await change(admin, matching={"total": 2}, delete=True)).status_code == 409
    assert (await change(admin, ids=["fees"])).status_code == 400
    assert (await change(admin, matching={"words": "football", "total": 1}, delete=True)).json()[
        "changed"
    ] == 1
    assert (await admin.request("POST", "/admin/articles/football/restore")).status_code == 200


@pytest.mark.parametrize(
    ("content", "kinds"),
    [
        ("Annual membership is now ₹600.", ["figures"]),
        ("The office is open on Saturdays from 9 am to 1 pm.", ["figures"]),
        ("For an ambulance, call 108.", ["contacts"]),
        ("The picnic will be on 5 March 2020.", ["past"]),
        ("Annual membership is ₹500.", []),
        ("Annual membership is ~~₹400~~ ₹500.", []),
        ("Annual membership was ₹400, and annual membership is now ₹500.", []),
        ("The office is open on Sundays from 9 am to 1 pm.", []),
        ("Annual membership for students is ₹200.", []),
        ("A football costs ₹600.", []),
        ("The fire drill starts in room 108.", []),
        ("For an ambulance, call 108 or 112.", []),
        ("We were founded on 5 March 1998.", []),
        ("The picnic will be on 5 March 2020, and again on 5 March 2090.", []),
    ],
)
async def test_what_is_listed(admin, services, content, kinds):
    assert [finding["kind"] for finding in await found(admin, services, content)] == kinds


async def test_a_dismissal_lasts_until_a_figure_changes_and_only_articles_in_use_count(admin, services):
    [finding] = await found(admin, services, "Annual membership is ₹600.")
    assert [side["figure"] for side in finding["sides"]] == ["₹500", "₹600"]
    await admin.request("DELETE", f"/admin/disagreements/{finding['key']}")
    assert await found(admin, services, "Hello. Annual membership is ₹600.") == []
    assert len(await found(admin, services, "Annual membership is ₹700.")) == 1
    assert await found(admin, services, "Annual membership is ₹700.", active=False) == []
    assert await found(admin, services, "Annual membership is ₹700.", region="north") == []


async def test_an_unchanged_article_is_judged_by_the_day_and_the_contacts_of_now(admin, services, clock):
    notice = "The picnic will be on 5 March 2090. For an ambulance, call 108."
    assert [finding["kind"] for finding in await found(admin, services, notice)] == ["contacts"]
    ambulance = {"label": {"en": "Ambulance"}, "phone": "108", "emergency": True}
    assert (await admin.request("PUT", "/admin/contacts", json={"contacts": [ambulance]})).is_success
    assert await found(admin, services, notice) == []
    clock.set("2090-04-01T12:00+00:00")
    assert [finding["kind"] for finding in await found(admin, services, notice)] == ["past"]
