import pytest

from tests.desk import Person
from tests.letters import refusal

pytestmark = pytest.mark.settings(HELPDESK_DESK="civic")

WASTE = "How often is household waste collected?"


async def search(person, query):
    return (await person.post("/chat/search?language=en", {"query": query})).json()["matches"]


async def move(person, region):
    return await person.request("PUT", "/chat/region", json={"region": region})


async def test_a_search_lists_rules_without_a_model_or_a_charge(gemini, samples, free):
    first, *_ = matches = await search(free, "How do I replace a lost ID card?")
    assert (first["id"], first["language"]) == ("identity-documents", "en")
    assert all(match["valid_from"] and match["details"].keys() >= {"kind", "number"} for match in matches)
    assert (gemini.generations, await free.used()) == ([], 0)


async def test_words_that_match_nothing_list_nothing(samples, free):
    assert await search(free, "zebra quasar") == []


@pytest.mark.parametrize(
    ("region", "rule"), [("umpama-utara", "waste-city"), ("kabupaten-misal", "waste-province")]
)
async def test_the_nearest_region_that_has_a_rule_answers(samples, free, region, rule):
    assert (await move(free, region)).json() == {"region": region, "changeable": True}
    (source,) = (await free.ask(WASTE, language="en"))["sources"]
    assert (source["id"], source["other_region"]) == (rule, False)
    found = [match["id"] for match in await search(free, WASTE)]
    assert (found[0], "waste-city-2020" in found) == (rule, False)


async def test_the_model_is_not_given_another_regions_rule_when_ones_own_answers(gemini, samples, free):
    await move(free, "kabupaten-misal")
    assert (await free.ask(WASTE, language="en"))["sources"][0]["id"] == "waste-province"
    assert "Monday, Wednesday and Friday" not in gemini.generations[0].text


async def test_another_regions_rule_is_labelled_as_such(samples, free):
    await move(free, "kabupaten-misal")
    reply = await free.ask("When are the quiet hours for loud noise?", language="en")
    assert [(source["id"], source["other_region"]) for source in reply["sources"]] == [("noise", True)]
    assert reply["content"].startswith("This is the rule of another region")


async def test_a_region_must_be_one_of_the_desks_or_none(free):
    assert refusal(await move(free, "atlantis")) == (400, "region_unknown")
    await move(free, "kota-umpama")
    await move(free, None)
    assert (await free.get("/chat/region")).json()["region"] is None


async def test_a_guest_can_choose_a_region(client):
    guest = Person(client, None, (await client.post("/chat/start")).json()["guest_token"])
    await move(guest, "kota-umpama")
    assert (await guest.get("/chat/me")).json()["region"] == "kota-umpama"


async def test_a_host_apps_region_cannot_be_changed_here(free, services):
    await services.db.run("create table public.profiles as select * from helpdesk.member_directory")
    await services.db.run("create or replace view helpdesk.member_directory as select * from public.profiles")
    assert refusal(await move(free, "kota-umpama")) == (409, "region_fixed")


async def test_a_desk_without_the_switch_has_no_search(free, switch_off):
    switch_off("search")
    assert (await free.post("/chat/search", {"query": "noise"})).status_code == 404
