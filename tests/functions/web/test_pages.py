import re
from pathlib import Path

import pytest

from functions.web import files
from shared.core import desk
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.text import wording
from tests.desk import Person

STATIC = Path(__file__).parents[3] / "functions/web/static"


async def test_only_allowed_origins_may_frame_the_chat_and_none_the_console(client, services):
    services.desk = services.desk.model_copy(update={"allowed_origins": ["https://host.example.org"]})
    chat, console = [
        (await client.get(f"http://desk{path}")).headers["content-security-policy"]
        for path in ("/", "/admin")
    ]
    assert chat.endswith("frame-ancestors 'self' https://host.example.org")
    assert console.endswith("frame-ancestors 'none'")
    assert chat.startswith("default-src 'none'; script-src 'self'; style-src 'self';")


async def test_a_file_is_kept_for_good_only_under_today_s_version(client):
    page = await client.get("http://desk/")
    address = re.search(r'modulepreload" href="(/static/@\w+/lib/api.js)"', page.text)[1]
    file = await client.get(f"http://desk{address}")
    assert (file.headers["content-encoding"], "immutable" in file.headers["cache-control"]) == ("gzip", True)
    outdated = await client.get("http://desk/static/@0/lib/api.js")
    assert (outdated.text, outdated.headers["cache-control"]) == (file.text, "no-cache")
    again = await client.get("http://desk/", headers={"If-None-Match": page.headers["etag"]})
    assert again.status_code == 304


async def test_a_script_is_served_without_comments_but_with_its_line_numbers(client):
    served = (await client.get("http://desk/static/lib/stored.js")).text.splitlines()
    written = (STATIC / "lib/stored.js").read_text().splitlines()
    code = ["" if line.startswith(("//", "/*")) else line for line in written]
    assert [line.replace(" ", "") for line in served] == [line.replace(" ", "") for line in code]


def test_a_script_loses_no_space_that_is_part_of_a_text(monkeypatch):
    kept = ['"a, \\" = b"', "'a, b'", "`a, ${b ? `c, d` : e}`", '/", (a)/.test(", ")']
    monkeypatch.setattr(files, "_source", lambda _: "".join(f"const x = {each};\n" for each in kept))
    assert files.read("any.js") == "".join(f"const x={each};\n" for each in kept)


async def test_nothing_but_the_static_files_is_served(client):
    for path in ("/static/..%2Fpages.py", "/static/chat/index.html", "/static/lib", "/static/%00", "/map"):
        assert (await client.get(f"http://desk{path}")).status_code == 404, path


@pytest.mark.settings(SUPABASE_URL="https://project.example.org", SUPABASE_ANON_KEY="public")
async def test_anybody_may_read_about_the_desk_in_their_language(client):
    about = (await client.get("/desk", params={"language": "lus"})).json()
    assert about["languages"] == {"en": "English", "lus": "Mizo"}
    assert (about["wording"]["app"]["send"], about["contacts"][0]["phone"]) == ("Thawn rawh", "112")
    supabase = {"url": "https://project.example.org", "anon_key": "public"}
    assert about["sign_in"] == {"demo": False, "email": False, "guests": False, "supabase": supabase}


@pytest.mark.settings(HELPDESK_DESK="concierge")
async def test_an_article_is_read_only_within_the_caller_s_scope(client, services, free):
    text = {"title": "Title", "content": "Some **bold** <b>text</b>.", "language": "en"}
    scopes = {
        "open": {"public": True},
        "members": {},
        "past": {"valid_until": "2020-01-01"},
        "off": {"active": False},
    }
    await store.save(services, [Article(id=id, **text, **fields) for id, fields in scopes.items()])
    guest = Person(client, None, (await client.post("/chat/start")).json()["guest_token"])
    for reader, expected in ((free, ["open", "members"]), (guest, ["open"])):
        assert [id for id in scopes if (await reader.get(f"/chat/articles/{id}")).is_success] == expected
    article = (await guest.get("/chat/articles/open")).json()
    assert article["html"] == "<p>Some <strong>bold</strong> &lt;b&gt;text&lt;/b&gt;.</p>\n"


async def test_of_a_long_article_only_the_cited_part_and_its_surroundings_are_sent(services, free):
    header = "| Name | Phone |\n|---|---|\n"
    rows = "".join(f"| Person {n} | 00000 {n:05} |\n" for n in range(4000))
    await store.save(services, [Article(id="list", title="List", content=header + rows, language="en")])
    article = (await free.get("/chat/articles/list", near=f"{header}| Person 3000 | 00000 03000 |")).json()
    assert article["partial"] and len(article["html"]) < 60_000
    assert [
        text in article["html"] for text in ("<th>Name", "Person 3000<", "Person 2990<", "Person 5<")
    ] == [True, True, True, False]


def test_every_text_that_the_chat_names_exists():
    tables = wording.of(desk.load("bma"), "en").tables
    scripts = [*STATIC.glob("chat/*.js"), *STATIC.glob("lib/*.js")]
    code = "".join(re.sub(r"/\*\*.*\*/", "", script.read_text("utf-8")) for script in scripts)
    named = re.findall(r'\bsay\("(?:(\w+)\.)?(\w+)"', code)
    assert len(named) > 80
    assert [
        (table, key) for table, key in named if key not in tables[f"app_{table}" if table else "app"]
    ] == []
