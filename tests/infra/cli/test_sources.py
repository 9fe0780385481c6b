"""`helpdesk ingest URL`."""

from functions.ingest.sources import http_client
from tests.stand_ins import website


async def test_the_operator_may_name_any_address_and_naming_it_again_syncs(helpdesk, services, monkeypatch):
    with website.club(monkeypatch) as club:
        monkeypatch.setattr(http_client, "is_public", lambda address: False)
        status, output = await helpdesk("ingest", club.url, "--public", "--exclude", "/parking")
        assert (status, "3 created" in output) == (0, True), output
        club.pages["/fees"] = website.page("Fees", "It costs ₹650.")
        status, output = await helpdesk("ingest", f"{club.url}/")
        assert (status, "1 updated, 2 unchanged" in output) == (0, True), output
    status, output = await helpdesk("ingest", club.url)
    assert (status, "could not be reached" in output) == (1, True), output
    rows = await services.db.all("select url from helpdesk.articles where public order by url")
    assert [row["url"] for row in rows] == [club.url + path for path in ("/", "/fees", "/hall")]


async def test_a_page_that_is_left_out_for_holding_only_links_is_named(helpdesk, monkeypatch):
    with website.club(monkeypatch) as club:
        club.pages["/hall"] = website.page("Hall", '<a href="/parking">Where to park</a>')
        for _ in range(2):  # The second time, the site says that nothing has changed.
            status, output = await helpdesk("ingest", club.url)
            assert (status, output.count("only headings or links")) == (0, 1), output
            assert f"skipped   {club.url}/hall: It holds only" in output
        club.pages["/hall"] = website.page("Hall", "It seats 80 people.")
        _, output = await helpdesk("ingest", club.url)
        assert "1 created" in output and "skipped" not in output
