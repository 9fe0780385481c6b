import csv
import io

import pytest

from functions.maintain import learning
from shared.knowledge import store
from shared.knowledge.article import Article

pytestmark = pytest.mark.usefixtures("articles")


async def read(admin, **period):
    response = await admin.get("/admin/dashboard", **period)
    assert response.status_code == 200, response.text
    return response.json()


async def table(admin, name):
    response = await admin.get("/admin/dashboard.csv", table=name)
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


async def test_an_idle_desk_shows_thirty_empty_days(admin):
    dashboard = await read(admin)
    assert len(dashboard["days"]) == 30
    assert (dashboard["total"]["questions"], dashboard["total"]["median_ms"]) == (0, None)


async def test_the_figures_follow_what_members_did(admin, paid, free, clock):
    for message in (
        "Hello",
        "How much is life membership?",
        "When is the office open?",
    ):
        await paid.ask(message)
    await admin.ask("Is Pluto a planet?")
    await free.start("lus")
    await free.ask("Kum khat member fee engzat nge?")
    reply = (await free.messages())[-1]
    await free.request("PUT", f"/chat/messages/{reply['id']}/feedback", json={"helpful": True})
    escalation = (await paid.post("/chat/escalate", {"conversation_id": paid.conversation})).json()
    clock.advance(minutes=10)
    await admin.post(f"/admin/escalations/{escalation['escalation_id']}/reply", {"message": "Hello."})

    dashboard = await read(admin)
    total = dashboard["total"]
    counted = [total[name] for name in ("questions", "answered", "escalations", "thumbs_up", "thumbs_down")]
    assert counted == [4, 3, 1, 1, 0]
    assert total["first_reply_seconds"] == pytest.approx(600, abs=30)
    assert 0 < total["median_ms"] <= total["p95_ms"]
    assert (dashboard["languages"], dashboard["tiers"]) == ({"en": 3, "lus": 1}, {"2": 4})
    assert [(one["id"], one["answers"]) for one in dashboard["categories"]] == [
        ("membership", 2),
        ("contact", 1),
    ]
    assert dashboard["articles"][0] == {"id": "fees", "name": "Membership fees", "answers": 2}
    assert sum(int(day["in_lus"]) for day in await table(admin, "days")) == 1


async def test_a_day_ends_at_the_desks_midnight(admin, paid, clock):
    for moment in ("2027-03-01T18:29:00Z", "2027-03-01T18:30:00Z", "2027-03-02T10:00:00Z"):
        clock.set(moment)
        await paid.ask("How much is life membership?")
    await paid.post("/chat/escalate", {"conversation_id": paid.conversation})
    days = (await read(admin, first="2027-03-01", last="2027-03-02"))["days"]
    assert [(day["questions"], day["escalations"]) for day in days] == [(1, 0), (2, 1)]


async def test_today_keeps_counting_and_a_finished_day_outlives_its_conversations(
    admin, paid, clock, services
):
    clock.set("2027-03-01T06:00:00Z")
    for asked in (1, 2):
        await paid.ask("How much is life membership?")
        assert (await read(admin))["total"]["questions"] == asked
    clock.advance(days=1)
    assert (await learning.run(services, 5))["days_counted"] == 1
    await paid.request("DELETE", f"/chat/conversations/{paid.conversation}")
    assert (await read(admin))["total"]["questions"] == 2


async def test_cost_comes_from_list_prices_and_is_withheld_for_an_unknown_model(
    admin, paid, gemini, services
):
    await paid.ask("How much is life membership?")
    assert (await read(admin))["total"]["tokens_out"] == 50
    await services.db.run("update helpdesk.turns set tokens = %s", ['{"gemini-helium": [2000000, 100000]}'])
    assert (await read(admin))["total"]["cost_usd"] == 3.75
    await services.db.run(
        "update helpdesk.turns set tokens = tokens || %s", ['{"gemini-helium-pro": [1, 1]}']
    )
    dashboard = await read(admin)
    assert dashboard["total"]["cost_usd"] is None
    assert [use["cost_usd"] for use in dashboard["models"]] == [3.75, None]


async def test_no_exported_cell_is_a_formula(admin, paid, services):
    article = Article(
        id="@parking", title="=1+1;-2 ṭha", category="+x", content="Parking is behind the hall."
    )
    await store.save(services, [article])
    await paid.ask("Is parking behind the hall?")
    assert await table(admin, "articles") == [{"id": "'@parking", "name": "'=1+1;'-2 ṭha", "answers": "1"}]
    assert (await table(admin, "categories"))[0]["name"] == "'+x"


@pytest.mark.parametrize("first", ["2027-03-02", "2020-01-01", "0001-01-01", "soon"])
async def test_a_period_that_makes_no_sense_is_refused(admin, first):
    assert (await admin.get("/admin/dashboard", first=first, last="2027-03-01")).status_code == 400
