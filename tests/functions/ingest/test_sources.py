"""Websites, shared documents and calendars, as an admin adds them and as they change."""

import asyncio
import gzip
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph
from starlette.responses import HTMLResponse, Response

from functions.ingest.sources import addresses, contact_details, crawler, events, http_client, sync
from tests import documents
from tests.functions.test_later_changes import Desk
from tests.stand_ins import website
from tests.stand_ins.website import page, redirect


@pytest.fixture
def club(monkeypatch):
    with website.club(monkeypatch) as site:
        yield site


class Source:
    def __init__(self, admin, services, club):
        self.admin, self.services, self.club = admin, services, club

    async def add(self, path="/", **settings):
        response = await self.admin.post("/admin/sources", {"url": self.club.url + path, **settings})
        assert response.status_code == 200, response.text
        self.path = f"/admin/sources/{response.json()['id']}"
        return self

    async def sync(self, **body):
        self.club.asked.clear()
        response = await self.admin.post(f"{self.path}/sync", body)
        assert response.status_code == 200, response.text
        return {name: value for name, value in (response.json()["result"] or {}).items() if value}

    async def articles(self, field="content"):
        rows = await self.services.db.all("select * from helpdesk.articles")
        return {(row["url"] or row["title"]).removeprefix(self.club.url): row[field] for row in rows}

    async def notes(self):
        pages = (await self.admin.get(self.path)).json()["pages"]
        return {one["url"].removeprefix(self.club.url): one["note"] for one in pages}


@pytest.fixture
def source(admin, services, club):
    return Source(admin, services, club)


def sitemap(kind, *urls):
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return f'<set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'


async def ask(member, question):
    conversation = (await member.post("/chat/start", {})).json()["conversation_id"]
    return (await member.post("/chat/message", {"conversation_id": conversation, "message": question})).text


async def test_a_site_is_read_once_for_each_page_without_its_furniture(source, club):
    links = "/fees/ /prices /fees?utm_source=x#top /print /app /secret /news/1 /hidden /rules.pdf /a.jpg"
    canonical = f'<link rel="canonical" href="{club.url}/hall">'
    club.pages |= {
        "/": page("Welcome", "The club was founded by rowers.", *links.split(), "http://inside.test/"),
        "/robots.txt": f"User-agent: *\nDisallow: /secret\nSitemap: {club.url}/maps.xml",
        "/maps.xml": sitemap("sitemap", f"{club.url}/map.xml.gz"),
        "/map.xml.gz": gzip.compress(sitemap("url", f"{club.url}/orphan").encode()),
        "/orphan": page("Lockers", "Lockers are in the basement."),
        "/fees/": club.pages["/fees"],
        "/prices": redirect("/fees"),
        "/print": page("Hall", "The hall seats 80 people. Print", head=canonical),
        "/app": '<!doctype html><div id="root"></div><script src="app.js"></script>',
        "/hidden": page("Draft", "Not ready.", head='<meta name="robots" content="noindex">'),
        "/rules.pdf": documents.typeset_pdf([Paragraph("Boats must be back before sunset.")]),
    }
    await source.add(exclude=["/news/*"])
    assert (await source.sync())["created"] == 6
    articles = await source.articles()
    assert set(articles) == {"/", "/fees", "/hall", "/parking", "/orphan", "/rules.pdf"}
    assert articles["/fees"] == "# Fees\n\nAnnual membership costs ₹500."
    assert "needs JavaScript" in (await source.notes())["/app"]
    assert not {"/secret", "/news/1", "/a.jpg"} & dict(club.asked).keys()
    assert (club.hosts, "inside.test" in club.looked_up) == ({club.url.removeprefix("http://")}, False)


DETAILS = "<p>4 Mill Lane<br>Leeds LS1 4AB<p>{}<p>desk@club.test<h4>Hours</h4><p>Saturday 9 am to 1 pm"
LEGAL = '<p><a href="/fees">Fees</a> | <a href="/hall">Hall</a><p>© 2019-2026 Riverside. Powered by Quill.'


@pytest.mark.parametrize(
    "layout",
    [
        "{own}<footer>{details}{legal}</footer>",
        "<main>{own}</main><aside>{details}</aside><div>{legal}</div>",
        "{own}<div>{details}{legal}</div>",
    ],
)
async def test_contact_details_around_every_page_are_kept_once(source, club, services, paid, layout):
    def publish(phone, paths=("/", "/fees", "/hall", "/parking")):
        for path in paths:
            own = f'<h1>About {path}</h1><p>All about {path}.<a href="/parking"></a>'
            club.pages[path] = "<!doctype html>" + layout.format(
                own=own, details=DETAILS.format(phone), legal=LEGAL
            )

    async def details():
        rows = await services.db.all("select * from helpdesk.articles where content ~ 'Leeds|0113|Quill'")
        assert [(row["title"], row["url"]) for row in rows] == [("Contact details", f"{club.url}/")]
        return rows[0]["content"]

    publish("0113 496 0000")
    await (await source.add()).sync()
    assert await details() == (
        "**Hours**\n\nSaturday 9 am to 1 pm\n\n## What is your address?\n\n4 Mill Lane\nLeeds LS1 4AB\n\n"
        "## What is your email address?\n\nEmail: desk@club.test\n\n"
        "## What is your phone number?\n\nPhone: 0113 496 0000"
    )
    assert "desk@club.test" in await ask(paid, "whats ur email")
    version = await services.db.all("select * from helpdesk.knowledge")
    assert (await source.sync())["unchanged"] == 5
    assert await services.db.all("select * from helpdesk.knowledge") == version

    publish("0113 496 0999")
    assert (await source.sync())["updated"] == 1
    assert "0999" in await details()
    pages = club.pages
    club.pages = {"/": page("Back later", "We are moving things around.")}
    await source.sync()
    assert "0999" in await details()
    club.pages = {path: page(f"About {path}", f"All about {path}.", *pages) for path in pages}
    assert (await source.sync())["retired"] == 1


def test_an_older_footer_gives_way_and_a_pages_own_sidebar_stays_with_it():
    old, new = (f"Riverside Club is by the mill in Leeds. Ring 0113 496 {end}" for end in ("0000", "0999"))
    choir = "The choir meets at 7 pm."
    found = contact_details.share_out({"/a": [old], "/b": [old, choir], "/": [new]}, "/")
    assert found == (new, {"/b": [choir]})


@pytest.mark.parametrize(
    ("footer", "kept"),
    [
        ("© 2026 Riverside, 4 Mill Lane. All rights reserved.", ["Riverside, 4 Mill Lane."]),
        ("Copyright 2026 Riverside | +91 98450 12345 | [Privacy](/p)", ["Phone: +91 98450 12345"]),
        (
            "### Address\n\n[Chanmari, Aizawl 796007](https://maps.test/1)",
            ["**Address**\n\n[Chanmari, Aizawl 796007](https://maps.test/1)"],
        ),
        ("### Recent posts\n\n- [Fair](/2026/05/123456) 2026-05-03", []),
        ("Last updated on 3 May at 5 pm\n\nFollow us:\n\n[Photos](https://photos.test/9845012345)", []),
    ],
)
def test_only_details_are_kept_of_a_footer(footer, kept):
    assert contact_details.found_in([footer]) == kept


async def test_what_only_points_to_other_pages_is_left_out(source, club):
    fees, hall = (f'<a href="/{name.lower()}">{name}</a>' for name in ("Fees", "Hall"))
    excerpts = f"<h2>{fees}</h2><p>Annual membership co…<h2>{hall}</h2><p>The hall seats 80 people."
    rooms = '<ul><li><a href="/rooms/gym">Gym</a><li><a href="/rooms/bar">Bar</a></ul>'
    club.pages |= {
        "/tags/": page("Tags", ""),
        "/categories/": page("Categories", f"<ul><li>{fees} (3)<li>{hall} (1)</ul>"),
        "/archive/": page("Archive", f"<h2>2026</h2><ul><li>3 May {fees}<li>2026-04-01 {hall}</ul>"),
        "/news": page("News", excerpts),
        "/soon": page("Soon", f"<h2>{fees}</h2><p>They rise in May.<h2>{hall}</h2><p>It shuts in June."),
        "/rooms/": page("Rooms", f"We have these.<h2>Go to</h2>{rooms}"),
        "/rooms/gym": page("Gym", f"It has weights.<p>Pay for:<ul><li>{hall}</ul>"),
        "/rooms/bar": page("Bar", f'It has tea.<h2>See also</h2>{hall}<p><a href="/fees">Tea is ₹20</a>'),
    }
    club.pages["/"] = page("Welcome", "The club was founded by rowers.", *club.pages)
    await (await source.add()).sync()
    articles = await source.articles()
    assert set(club.pages) - set(articles) == {"/tags/", "/categories/", "/archive/", "/news"}
    assert articles["/rooms/"] == "# Rooms\n\nWe have these.\n\n- Gym\n- Bar"
    assert "rise in May" in articles["/soon"] and "[Hall]" in articles["/rooms/gym"]
    assert "₹20" in articles["/rooms/bar"] and "[Hall]" not in articles["/rooms/bar"]


async def test_pages_and_files_that_share_a_title_take_the_words_of_their_links(source, club):
    menu = '<nav><ul><li><a href="/hire">Hall hire</a><li><a href="/find">Find us</a></ul></nav>'
    files = '<p><a href="/1.pdf">May meeting</a> and <a href="/2.pdf">June meeting</a>'
    club.pages = {
        path: f"<!doctype html><title>Riverside</title>{menu}<p>{text}"
        for path, text in {"/": f"We row.{files}", "/hire": "It costs ₹90.", "/find": "By the mill."}.items()
    }
    for n in (1, 2):
        heading = Paragraph("Minutes", getSampleStyleSheet()["Title"])
        club.pages[f"/{n}.pdf"] = documents.typeset_pdf([heading, Paragraph(f"We have bought {n} boats.")])
    await (await source.add()).sync()
    assert set((await source.articles("title")).values()) == {
        *("Riverside", "Hall hire", "Find us"),
        *("Minutes – May meeting", "Minutes – June meeting"),
    }


async def test_answers_follow_the_site_with_nobody_doing_anything(source, club, cron, clock, paid, services):
    is_due = "select helpdesk.cron_is_due('ingest')"
    assert not await services.db.value(is_due)
    await source.add()
    assert await services.db.value(is_due)
    await cron("ingest")
    assert not await services.db.value(is_due)
    answer = await ask(paid, "How much does annual membership cost?")
    assert "₹500" in answer and f"{club.url}/fees" in answer

    version = await services.db.all("select * from helpdesk.knowledge")
    assert (await source.sync())["unchanged"] == 4
    assert dict(club.asked)["/fees"] == 304
    assert await services.db.all("select * from helpdesk.knowledge") == version

    club.pages["/fees"] = page("Fees", "Annual membership costs ₹650.")
    assert (await cron("ingest"))["result"]["synced"] == 0
    clock.advance(days=1)
    await cron("ingest")
    assert "₹650" in (await source.articles())["/fees"]


@pytest.mark.parametrize(
    "broken",
    [
        lambda path: 500,
        lambda path: 404,
        lambda path: page("Back later", "We are moving things around."),
        lambda path: page("Welcome", "The club was founded by rowers.") if path == "/" else 404,
        lambda path: page("Welcome", "The club was founded by rowers.") if path == "/" else 403,
        lambda path: "<!doctype html><p></p>",
        lambda path: page(f"Page {path}", ""),
    ],
)
async def test_a_site_that_is_down_or_suddenly_empty_changes_nothing(source, club, broken):
    await (await source.add()).sync()
    before, pages = await source.articles(), club.pages
    club.pages, club.otherwise = {}, broken
    for _ in range(2):
        await source.sync()
        assert await source.articles() == before
    club.pages, club.otherwise = pages, lambda path: 404
    assert (await source.sync())["unchanged"] == 4


async def test_gone_pages_are_retired_and_edits_survive(source, club, admin, services):
    await (await source.add()).sync()
    ids = await source.articles("id")
    await Desk(admin, services).edit(ids["/fees"], content="It costs ₹550.")
    parking = club.pages.pop("/parking")
    club.pages |= {
        "/fees": page("Fees", "It costs ₹700."),
        "/venue": club.pages["/hall"],
        "/hall": redirect("/venue"),
    }
    result = await source.sync()
    assert (result["retired"], result["conflict"]) == (1, 1)
    assert await source.articles("id") == {"/": ids["/"], "/fees": ids["/fees"], "/venue": ids["/hall"]}
    assert (await source.articles())["/fees"] == "It costs ₹550."
    assert ids["/parking"] in (await admin.get("/admin/deleted-articles")).text

    club.pages["/parking"] = parking
    await source.sync()
    assert (await source.articles("id"))["/parking"] == ids["/parking"]
    club.pages = {"/": club.pages["/"]}
    assert (await source.sync())["missing"] == 3
    await source.sync(prune=True)
    assert set(await source.articles()) == {"/", "/fees"}


async def test_settings_apply_and_closing_to_guests_does_not_wait_for_the_site(source, club, admin):
    await (await source.add(public=True)).sync()
    await admin.request("PATCH", source.path, json={"exclude": ["fees", "/ha*", "/parking"]})
    await source.sync()
    assert await source.articles("public") == {"/": True}
    club.pages = {}
    await admin.request("PATCH", source.path, json={"public": False})
    assert await source.articles("public") == {"/": False}
    assert (await admin.post("/admin/sources", {"url": club.url})).status_code == 409
    await admin.request("DELETE", source.path)
    assert await source.articles() == {}


async def test_a_source_keeps_to_its_path_and_an_inner_one_keeps_its_own_audience(source, club):
    club.pages["/"] = page("Welcome", "The club was founded by rowers.", "/members/")
    club.pages["/members/"] = page("Members", "The gate code is 4411.", "minutes", "/members-old")
    club.pages["/members/minutes"] = page("Minutes", "We met in May.")
    await (await source.add("/members/")).sync()
    assert set(await source.articles()) == {"/members/", "/members/minutes"}
    await (await source.add(public=True)).sync()
    assert (await source.articles("public"))["/members/"] is False


async def test_endless_pages_and_large_ones_are_cut_off(source, club, monkeypatch):
    def made_up(path):
        n = len(club.asked)
        return page(
            f"Month {n}",
            f"Nothing on in month {n}.",
            f"/events/{2000 + n}/01",
            f"/list?page={n}",
            f"/day-{n}" if "events" in path else "/",
        )

    monkeypatch.setattr(http_client, "MAX_PAGE_BYTES", 10_000)
    club.pages["/hall"] = page("Hall", "It seats 80.", "/events/2027/01", "/big", "/hall?sort=up")
    club.pages["/big"] = HTMLResponse(gzip.compress(b" " * 50_000), headers={"Content-Encoding": "gzip"})
    club.otherwise = lambda path: 404 if path.endswith((".txt", ".xml")) else made_up(path)
    assert "not followed" in (await (await source.add()).sync())["warnings"][0]
    assert len(club.asked) < 150
    assert "larger than" in (await source.notes())["/big"]


async def test_a_sync_waits_as_asked_and_goes_on_where_it_stopped(source, club, cron, clock):
    club.pages["/parking"] = [
        Response(status_code=429, headers={"Retry-After": "600"}),
        club.pages["/parking"],
    ]
    assert await (await source.add()).sync() == {}
    await source.sync()
    assert club.asked == []
    clock.advance(minutes=11)
    await asyncio.gather(cron("ingest"), cron("ingest"))
    assert (club.asked, len(await source.articles())) == ([("/parking", 200)], 4)


async def test_a_sync_whose_process_was_killed_is_taken_over(source, services, cron, clock, monkeypatch):
    class Killed(BaseException):
        pass

    async def killed(*_):
        raise Killed

    await source.add()
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(crawler.Crawl, "_visit", killed)
        await sync.advance(services, 10)
    assert (await cron("ingest"))["result"]["synced"] == 0
    clock.advance(minutes=6)
    await cron("ingest")
    assert len(await source.articles()) == 4


async def test_only_public_addresses_count_as_public():
    private = (
        "127.0.0.1 10.0.0.1 192.168.1.1 172.16.0.1 169.254.0.9 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fc00::1"
    )
    wrapped = "fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1 ff02::1"
    assert not any(map(http_client.is_public, f"{private} {wrapped}".split()))
    assert all(map(http_client.is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


@pytest.mark.parametrize("path", ["/", "/robots.txt", "/sitemap.xml", "/rules.pdf", "/feed.ics"])
async def test_no_redirect_leads_to_a_private_address(source, club, path, monkeypatch):
    """Both names lead to the stand-in site, so a request that got through would show in its log."""
    club.names["inside.test"] = ["127.0.0.1", "127.0.0.2"]
    club.pages["/hall"] = page("Hall", "It seats 80.", "/rules.pdf")
    club.pages[path] = redirect(club.url.replace("club", "inside") + "/private")
    await (await source.add(path if path.endswith(".ics") else "/")).sync()
    assert path in dict(club.asked) and "/private" not in dict(club.asked)
    assert club.looked_up.count("club.test") == 2  # When it was added, and once for the whole sync.


async def test_a_name_is_checked_when_it_is_added_and_whenever_it_is_read(source, club, admin):
    for url in (
        "http://inside.test/",
        "http://unknown.test/",
        "file:///notes",
        "http://me:pw@club.test/",
        "http://[",
    ):
        assert (await admin.post("/admin/sources", {"url": url})).status_code == 400
    await source.add()
    club.names["club.test"] = ["127.0.0.1", "127.0.0.2"]
    assert "not on the public internet" in (await source.sync())["error"]
    assert club.asked == []


async def test_shared_documents_and_sheets(source, club, monkeypatch):
    monkeypatch.setattr(addresses, "GOOGLE", club.url)
    named = {"Content-Disposition": "attachment; filename=\"FAQ.csv\"; filename*=UTF-8''Our%20FAQ.csv"}
    rows = "Question,Answer,Public\nWhen is it open?,On Saturdays.,yes\nWhat is the code?,It is 4411.,no"
    club.pages["/spreadsheets/d/abc/export?format=xlsx"] = redirect("/download")
    club.pages["/download"] = Response(rows, headers=named)
    await (await source.add("/spreadsheets/d/abc/edit?gid=0#gid=0", public=True)).sync()
    stored = await source.services.db.all("select title, public from helpdesk.articles order by title")
    assert [tuple(row.values()) for row in stored] == [
        ("What is the code?", False),
        ("When is it open?", True),
    ]

    export = "/document/d/xyz/export?format=docx"
    club.pages[export] = redirect("/")  # A sign-in page.
    assert "Anyone with the link" in (await (await source.add("/document/d/xyz/edit")).sync())["error"]
    club.pages[export] = Response(
        documents.word(documents.paragraph("Boats must be back by sunset.")),
        headers={
            "Content-Disposition": "attachment; filename=\"Rules.docx\"; filename*=UTF-8''Boat%20rules.docx"
        },
    )
    await source.sync()
    assert (await source.articles("title"))["/document/d/xyz/view"] == "Boat rules"


def feed(*entries):
    body = "".join(f"BEGIN:VEVENT\n{entry.replace(' | ', chr(10))}\nEND:VEVENT\n" for entry in entries)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n".replace("\n", "\r\n")


def test_events_give_their_dates_in_plain_words():
    choir = "UID:c | SUMMARY:Choir | LOCATION:Hall | DURATION:PT90M"
    calendar = feed(
        f"{choir} | DTSTART:20261226T113000Z | RRULE:FREQ=WEEKLY;COUNT=6 | EXDATE:20270116T113000Z",
        f"{choir} | RECURRENCE-ID:20270123T113000Z | DTSTART:20270124T043000Z",
        f"{choir} | RECURRENCE-ID:20270130T113000Z | DTSTART:20270130T113000Z | STATUS:CANCELLED",
        "UID:k | SUMMARY:Camp | DTSTART;VALUE=DATE:20270305 | DTEND;VALUE=DATE:20270308",
        "UID:f | SUMMARY:Fair | DTSTART:20270401T100000 | STATUS:CANCELLED",
        "UID:p | SUMMARY:Past | DTSTART:20260101T100000Z",
        "UID:s | SUMMARY:Secret | DTSTART:20270201T100000Z | CLASS:PRIVATE",
        "UID:e | SUMMARY:Endless | DTSTART:20200101T100000Z | RRULE:FREQ=SECONDLY",
    )
    read = events.read(calendar.encode(), ZoneInfo("Asia/Kolkata"), date(2027, 1, 5))
    choir, camp, fair = read.texts
    assert choir["content"].splitlines()[-4:] == [
        "- Saturday 9 January 2027, 5 pm to 6:30 pm.",
        "- Cancelled on Saturday 16 January 2027.",
        "- Sunday 24 January 2027, 10 am to 11:30 am.",
        "- Cancelled on Saturday 30 January 2027.",
    ]
    assert camp["content"] == "Camp: Friday 5 March 2027 to Sunday 7 March 2027."
    assert (camp["valid_until"], fair["title"], "Endless" in read.note) == (
        "2027-03-07",
        "Fair (cancelled)",
        True,
    )


async def test_a_calendar_answers_and_moves_on_with_the_days(source, club, clock, cron, paid, services):
    saturday = services.today + timedelta(days=(5 - services.today.weekday()) % 7)
    start = datetime.combine(saturday, datetime.min.time(), UTC) + timedelta(hours=11.5)
    club.pages["/secret-token"] = feed(
        f"UID:p | SUMMARY:Picnic | DTSTART:{start:%Y%m%dT%H%M%SZ} | LOCATION:Cubbon Park",
        f"UID:q | SUMMARY:Quiz night | DTSTART:{start + timedelta(days=30):%Y%m%dT%H%M%SZ}",
    )
    await (await source.add("/secret-token")).sync()
    answer = await ask(paid, "When is the picnic?")
    assert f"Saturday {saturday.day} {saturday:%B %Y}, 5 pm" in answer and "secret-token" not in answer
    clock.advance(days=10)
    await cron("ingest")
    assert set(await source.articles()) == {"Quiz night"}
