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
