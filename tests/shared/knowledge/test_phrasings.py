import json

import pytest

from functions.admin.knowledge import recovery
from functions.ingest.importing import markdown
from functions.ingest.importing.batch import import_files
from functions.ingest.importing.exporter import export
from functions.ingest.importing.files import found_at, uploaded
from shared.knowledge import phrasings, store
from tests.knowledge import article, find, ids

DOG, CAT = "Can my dog come?", "And cats: no, yes?"
PETS, RAN = "Pets stay home.", "Ran hruai loh tur."
MEET = {"id": "meet", "title": "Meetup", "content": f"On Sunday.\n\n{PETS}", "language": "en"}
TAUGHT = {"en": {DOG: PETS, CAT: None}, "lus": {DOG: RAN, CAT: None}}


@pytest.fixture
async def taught(services):
    await store.save(services, [article(**MEET), article("meet", f"Pathianni.\n\n{RAN}", language="lus")])
    await store.link(services, "meet", [DOG], {"en": PETS, "lus": RAN})
    await store.link(services, "meet", [DOG, CAT])


async def stored(services, id="meet"):
    async with services.db.transaction() as connection:
        return {
            language: found for (_, language), found in (await phrasings.stored(connection, [id])).items()
        }


async def exported(services):
    return {name: markdown.write(article) for name, article in (await export(services)).items()}


async def upload(services, files, **options):
    sent = [uploaded(name, lambda data=data: data) for name, data in files.items()]
    results = (await import_files(services, sent, **options)).files
    assert not any(result.error or result.warnings for result in results), results
    return [one.status for result in results for one in result.articles]


async def test_a_chosen_passage_is_kept_through_an_edit(services, taught):
    await store.save(services, [article("meet", "On Monday.\n\nAll pets stay home.")])
    assert await stored(services) == TAUGHT


@pytest.mark.parametrize("language", [None, "lus"])
async def test_phrasings_and_their_passages_come_back_with_a_deleted_text(services, admin, taught, language):
    await store.delete(services, "meet", language)
    for version in await store.versions(services, "meet"):
        await recovery.restore(services, "meet", version.version)
    assert await stored(services) == TAUGHT


async def test_another_article_with_a_deleted_ones_id_gets_none_of_its_phrasings(services, taught):
    await store.delete(services, "meet")
    await store.save(services, [article("meet", "Write to the secretary.", title="Meet the committee")])
    assert await stored(services) == {}


async def test_an_export_imports_into_an_empty_desk_with_phrasings_and_their_passages(services, taught):
    files = await exported(services)
    assert await upload(services, files) == ["unchanged"] * 2
    await services.db.run("truncate helpdesk.articles, helpdesk.article_versions cascade")
    assert await upload(services, files) == ["created"] * 2
    assert await stored(services) == TAUGHT
    assert await exported(services) == files


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", json.dumps(MEET | {"phrasings": [DOG, CAT, f" {DOG}", ""]})),
        ("a.md", f'---\nid: meet\nphrasings:\n  - {DOG}\n  - "{CAT}"\n---\nOn Sunday.'),
        ("a.csv", f'id,question,answer,Phrasings\nmeet,Meetup,On Sunday.,"{DOG}\n{CAT}"'),
        ("a.csv", f'id,question,answer,Phrasings\nmeet,Meetup,On Sunday.,"{DOG}, {CAT}"'),
        ("a.csv", f'id,question,answer,Also asked,Phrasings (Mizo)\nmeet,Meetup,On Sunday.,{DOG};,"{CAT}"'),
    ],
)
async def test_each_format_carries_phrasings(services, articles, name, text):
    assert await upload(services, {name: text.encode()}) == ["created"]
    assert set(await phrasings.linked(services, "meet")) == {DOG, CAT}
    assert ids(await find(services, DOG))[0] == "meet"


@pytest.mark.parametrize("as_file", [False, True])
async def test_an_import_applies_only_what_its_source_changed(services, admin, as_file):
    async def send(**fields):
        if as_file:
            files = {"a.json": json.dumps(MEET | fields).encode()}
            [foretold] = await upload(services, files, dry_run=True)
            [status] = await upload(services, files)
            assert status == foretold
        else:
            status = (await admin.post("/ingest", {"articles": [MEET | fields]})).json()["articles"][0][
                "status"
            ]
        return status, await phrasings.linked(services, "meet")

    assert await send(phrasings=["a", "b"]) == ("created", ["a", "b"])
    await store.link(services, "meet", ["mine"])
    await store.link(services, "meet", ["a"], {"en": PETS})
    await phrasings.unlink(services, "meet", ["b"])
    version = await services.db.value("select version from helpdesk.knowledge")
    assert await send(phrasings=["a", "b"]) == ("unchanged", ["a", "mine"])
    assert await send() == ("unchanged", ["a", "mine"])
    assert await services.db.value("select version from helpdesk.knowledge") == version

    assert await send(phrasings=["a", "b", "c", "mine"]) == ("updated", ["a", "c", "mine"])
    assert (await stored(services))["en"]["a"] == PETS
    assert await send(phrasings=["c"]) == ("updated", ["c", "mine"])
    assert await send(phrasings=[]) == ("updated", ["mine"])


async def test_phrasings_that_are_not_a_list_of_questions_are_refused_with_the_cause(admin):
    response = await admin.post("/ingest", {"articles": [MEET | {"phrasings": ["x" * 2001]}]})
    assert "phrasings.0: must have at most 2000 characters" in response.json()["error"]["message"]
    response = await admin.post(
        "/ingest", files={"file": ("a.md", b"---\nphrasings:\n- Cats: no?\n---\nText")}
    )
    assert "Put quotes around one that holds a colon" in response.json()["error"]["message"]


async def test_an_earlier_export_does_not_bring_back_a_removed_phrasing(services, taught):
    files = await exported(services)
    await phrasings.unlink(services, "meet", [DOG])
    assert await upload(services, files) == ["unchanged"] * 2
    assert await phrasings.linked(services, "meet") == [CAT]


@pytest.mark.parametrize(
    ("text", "inherits"),
    [
        (f"# Meetup\n\nOn Sunday.\n\n{PETS}", True),
        (f"# Meetup\n\nOn Saturday, at ten.\n\n{PETS}", True),
        ("# Parking\n\nPark behind the hall on Sunday.", False),
    ],
)
async def test_phrasings_follow_a_file_that_is_renamed_even_if_it_is_edited_too(
    services, tmp_path, text, inherits
):
    (tmp_path / "meet.md").write_text(f"# Meetup\n\nOn Sunday.\n\n{PETS}")
    await import_files(services, found_at([tmp_path]))
    await store.link(services, "meet", [DOG], {"en": PETS})
    (tmp_path / "meet.md").rename(tmp_path / "gathering.md").write_text(text)
    await import_files(services, found_at([tmp_path]), prune=[tmp_path])
    [live] = await services.db.all("select id from helpdesk.articles")
    assert await stored(services, live["id"]) == ({"en": {DOG: PETS}} if inherits else {})
