from shared.knowledge import store
from tests.knowledge import article


async def test_a_chosen_passage_is_kept_for_its_language_through_edits_and_a_second_link(services):
    texts = [article("meet", "On Sunday.\n\nPets stay home."), article("meet", "Pathianni.", language="lus")]
    await store.save(services, texts)
    await store.link(services, "meet", ["Can my dog come?"], {"en": "Pets stay home."})
    await store.link(services, "meet", ["Can my dog come?"])
    await store.save(services, [article("meet", "On Monday.\n\nAll pets stay home.")])
    rows = await services.db.all("select language, leads_to from helpdesk.passages where kind = 'phrasing'")
    assert {row["language"]: row["leads_to"] for row in rows} == {"en": "Pets stay home.", "lus": None}
