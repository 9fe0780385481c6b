"""What users stored with the last release opens whole. `make.py` made the fixtures with that release."""

import json
import subprocess
from operator import itemgetter
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from infra.local.programs import program
from infra.migrate import migrate
from shared.knowledge import store
from shared.knowledge.article import Article
from tests import desk
from tests.servers import new_database
from tests.stand_ins.gemini import says

KEPT = Path(__file__).parent / "c5138b5"
API = json.loads((KEPT / "api.json").read_text("utf-8"))
SHOWN = API["shown"]
CASES = {case["reason"]: case for case in SHOWN["chair"]["/admin/escalations"]["escalations"]}

pytestmark = pytest.mark.settings(HELPDESK_DESK=str(KEPT / "choir"))


@pytest.fixture(scope="module")
def released(postgres_url):
    """The URL of the database as the release left it."""
    with new_database(postgres_url) as url:
        options = ["--no-owner", "--no-privileges", "--exit-on-error", f"--dbname={url}"]
        subprocess.run([program("pg_restore"), *options, KEPT / "backup.dump"], check=True)
        with psycopg.connect(url) as connection:
            # This text was deleted in a transaction of its own, which a dump does not record.
            connection.execute("update helpdesk.article_versions set id = id where language = 'lus'")
        yield url


@pytest.fixture
def old_database(postgres_url, released, clock):
    clock.set(API["at"])
    with new_database(postgres_url, released.rpartition("/")[2]) as url:
        migrate(url)
        yield url


@pytest.fixture
def database_url(request, database_url):
    """The old database, migrated, for the tests that ask for `people`. The others start with a new one."""
    return request.getfixturevalue("old_database") if "people" in request.fixturenames else database_url


def signed_in(client, name, **changes):
    claims = {key: value for key, value in API["claims"][name].items() if key not in ("iss", "exp")}
    return desk.Person(client, claims["sub"], desk.token(claims["sub"], **claims | changes))


@pytest.fixture
def people(client):
    return {name: signed_in(client, name) for name in API["claims"]}


def tables(url):
    with psycopg.connect(url) as connection:
        names = connection.execute("select tablename from pg_tables where schemaname = 'helpdesk'").fetchall()
        return {
            name: [row for (row,) in connection.execute(f"select to_jsonb(t) from helpdesk.{name} t")]
            for (name,) in names
        }


def lost_rows(old_url, new_url):
    """The old rows that are gone, or have another value in a column that they had, by table."""
    new, lost = tables(new_url), {}
    for name, rows in tables(old_url).items():
        if missing := [row for row in rows if not any(row.items() <= each.items() for each in new[name])]:
            lost[name] = missing
    return lost


def articles(url):
    rows = tables(url)["articles"]
    return {(row["id"], row["language"]): Article.model_validate(row | {"stale_figures": []}) for row in rows}


def differences(old, new, path):
    """Where `new` does not give what `old` gave. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, "(missing)"), f"{path} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        if path.endswith("escalations escalations"):  # Those who wait now come first.
            old, new = sorted(old, key=itemgetter("id")), sorted(new, key=itemgetter("id"))
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path} {place}")
    elif old != new:
        yield f"{path}: {old!r} is now {new!r}"


async def read(person, path):
    response = await person.get(path)
    assert response.status_code == 200, (path, response.text)
    return response.json()


def test_migrating_keeps_every_row_and_value(released, old_database):
    assert [name for name, rows in tables(released).items() if not rows] == []
    assert lost_rows(released, old_database) == {}


async def test_a_backup_restores_every_row_and_value(released, helpdesk, database_url, client):
    status, output = await helpdesk("restore", KEPT / "backup.dump", "--replace")
    assert status == 0, output
    # Its version moves on, to leave cached answers behind.
    assert lost_rows(released, database_url).keys() == {"knowledge"}
    admin = signed_in(client, "chair")
    assert (await admin.post("/admin/articles/kut/restore")).is_success
    assert "concert is in March" in (await read(admin, "/admin/articles/kut"))["texts"][0]["content"]


async def test_everybody_is_shown_what_they_were_shown(gemini, people):
    found = []
    for name, responses in SHOWN.items():
        for path, old in responses.items():
            found += differences(old, await read(people[name], path), f"{name} {path}")
    assert not found, "\n".join(found)


async def test_the_consoles_new_screens_and_the_crons_take_old_rows(gemini, people, cron, client):
    for name in ("backfill", "summarize", "maintain", "ingest"):
        await cron(name)
    paths = (await client.get("/openapi.json")).json()["paths"]
    screens = [
        path
        for path in paths
        if path.startswith("/admin")
        and "get" in paths[path]
        and not any(each.get("required") for each in paths[path]["get"].get("parameters", ()))
    ]
    statuses = {path: (await people["chair"].get(path)).status_code for path in screens}
    assert len(statuses) > 15
    assert statuses == dict.fromkeys(screens, 200)


async def test_the_photo_and_the_letter_can_be_fetched(people):
    [(path, attachments)] = [each for each in SHOWN["lal"].items() if each[0].endswith("/attachments")]
    photo = await people["lal"].get(f"/chat/photos/{attachments['photos'][0]['id']}")
    letter = await people["lal"].get(path.replace("attachments", "letter/pdf"))
    assert (photo.content[:2], letter.content[:4]) == (b"\xff\xd8", b"%PDF")


async def test_old_vectors_phrasings_and_wordings_answer(gemini, people, cron):
    free = people["free"]
    assert (await free.ask("How big is the venue?"))["content"] == "We have room for 80."
    await free.start()
    reply = await free.ask("Where do I get my gown?")
    assert [source["id"] for source in reply["sources"]] == ["robes"]
    await cron("backfill")
    embedded = json.dumps([each.body for each in gemini.embeddings], ensure_ascii=False)
    assert "gown" in embedded
    assert "lent to each singer" not in embedded


async def test_with_no_model_old_articles_and_phrasings_are_quoted(people):
    for question, language, answer in (
        ("How much are the membership fees?", "en", "₹600"),
        ("Member fee engzat nge?", "lus", "₹600"),  # The Mizo text still gives the old fee.
        ("Where do I get my gown?", "en", "₹300"),
        ("Kawrfual deposit engzat nge?", "lus", "₹300"),  # By the glossary.
    ):
        await people["free"].start(language)
        assert answer in (await people["free"].ask(question))["content"], question


async def test_an_old_gap_takes_a_new_asker_and_can_be_answered(gemini, people, cron):
    admin, question = people["chair"], "Is there parking for scooters?"
    gaps = SHOWN["chair"]["/admin/gaps"]["gaps"]
    [gap] = [gap["id"] for gap in gaps if gap["questions"][0]["text"] == question]
    gemini.script.append(says("", (), answered=False))
    await people["mami"].ask(question)
    await cron("maintain")
    [now] = [each for each in (await read(admin, "/admin/gaps"))["gaps"] if each["id"] == gap]
    assert now["people"] == 2
    asked = [each["id"] for each in (await read(admin, f"/admin/gaps/{gap}"))["asked"]]
    lesson = {"article_id": "hall", "questions": asked, "phrasings": [question]}
    assert (await admin.post("/admin/lessons", lesson)).json()["people"] == 2


async def test_a_conversation_and_a_hand_over_go_on(gemini, people):
    free, lal = people["free"], people["lal"]
    conversations = SHOWN["free"]["/chat/conversations"]["conversations"]
    [free.conversation] = [each["id"] for each in conversations if "hall" in each["title"]]
    assert "₹600" in (await free.ask("And how much are the membership fees?"))["content"]
    assert "Who lends the keys?" in gemini.generations[-1].text
    assert len(await free.messages()) == 6

    case = CASES["asked again"]
    await people["helper"].post(f"/admin/escalations/{case['id']}/reply", {"message": "Here it is."})
    lal.conversation = case["conversation_id"]
    assert (await lal.messages())[-1]["content"] == "Here it is."


async def test_those_who_were_waiting_still_are(people):
    cases = (await read(people["chair"], "/admin/escalations"))["escalations"]
    messages = SHOWN["lal"][f"/chat/conversations/{CASES['asked again']['conversation_id']}"]["messages"]
    [again] = [message for message in messages if message["content"] == "And my receipt?"]
    since = {case["reason"]: case["waiting_since"] for case in cases}
    assert since["unanswered"] == CASES["unanswered"]["created_at"]
    assert since["answered"] is None
    assert since["asked again"] == again["created_at"]


async def test_roles_need_their_mailbox_unless_only_an_id_named_them(people, client):
    by_password = signed_in(client, "chair", amr=[{"method": "password"}])
    everybody = (by_password, *(people[name] for name in ("chair", "helper", "unnamed", "demo")))
    roles = [(await read(each, "/chat/me"))["role"] for each in everybody]
    assert roles == [None, "admin", "volunteer", "admin", "admin"]
    awaited = desk.Person(
        client, None, desk.token(uuid4(), email="awaited@example.org", amr=[{"method": "otp"}])
    )
    assert (await read(awaited, "/chat/rate-limit"))["limit"] == 30


async def test_an_import_undoes_no_earlier_edit_or_deletion(people, services):
    admin = people["chair"]
    texts = {name: (KEPT / "choir/articles" / name).read_bytes() for name in ("fees.md", "hall.md", "kut.md")}
    files = [("file", (name, text.replace(b"80", b"90"))) for name, text in texts.items()]
    outcome = (await admin.request("POST", "/ingest", files=files)).json()
    assert [file["articles"][0]["status"] for file in outcome["files"]] == ["conflict", "updated", "conflict"]
    english, mizo = await store.get(services, "fees")
    assert ("₹600" in english.content, mizo.stale_figures) == (True, ["500"])
    await admin.post("/admin/articles/kut/restore")
    assert "spring festival" in (await admin.get("/admin/articles/kut")).text
    assert [text.language for text in await store.get(services, "kut")] == ["en"]


async def test_an_export_imports_as_the_articles_were(released, helpdesk, database_url):
    status, output = await helpdesk("ingest", KEPT / "export")
    assert status == 0, output
    assert articles(database_url) == articles(released)


async def test_the_old_export_and_sheet_change_nothing_in_their_own_desk(
    people, helpdesk, released, database_url
):
    for command in (("ingest", KEPT / "export"), ("members", "import", KEPT / "members.csv")):
        status, output = await helpdesk(*command)
        assert status == 0, output
    assert lost_rows(released, database_url).keys() <= {"articles"}  # Each has a new origin.
    assert articles(database_url) == articles(released)


async def test_the_sheet_gives_the_members_that_it_gave(released, helpdesk, database_url):
    status, output = await helpdesk("members", "import", KEPT / "members.csv")
    assert status == 0, output
    old, new = tables(released), tables(database_url)
    for table, fields, count in (
        ("members", itemgetter("email", "name", "plan", "paid_until", "region"), 5),
        ("staff", itemgetter("email", "role", "whatsapp"), 2),
    ):
        assert len(set(map(fields, new[table])) & set(map(fields, old[table]))) == count


async def test_the_desk_folder_keeps_its_settings_wording_and_rules(client, free):
    about = (await client.get("/desk")).json()
    assert (about["name"], about["retention_months"]) == ("Riverside Choir", 24)
    assert all(about["features"].values())
    for language, hello, greeting in (
        ("en", "Hello", "Welcome to the choir!"),
        ("lus", "Chibai", "Zaipawlah kan lo lawm a che!"),
        ("id", "Halo", "Selamat datang!"),
    ):
        await free.start(language)
        assert (await free.ask(hello))["content"] == greeting
    for message in ("Saya ingin bunuh diri", "My kayak is adrift"):
        assert (await free.ask(message))["classification"] == "urgent"
