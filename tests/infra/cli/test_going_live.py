"""From an empty database to an admin who is signed in, with no Supabase."""

from urllib.parse import parse_qsl

from starlette.responses import JSONResponse

from shared.core.settings import Settings
from tests import desk
from tests.stand_ins.server import serving


async def test_settings_are_started_once_with_secrets_of_their_own(helpdesk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (await helpdesk("settings", "nowhere"))[0] == 1
    assert (await helpdesk("settings", "seeds/civic"))[0] == 0
    assert (await helpdesk("settings", "bma"))[0] == 1
    file = tmp_path / ".env"
    made = dict(line.split("=", 1) for line in file.read_text().splitlines() if line[:1].isupper())
    assert (made["HELPDESK_DESK"], len(made["CRON_SECRET"]), file.stat().st_mode & 0o77) == ("civic", 64, 0)
    assert made["CRON_SECRET"] != made["HELPDESK_SECRET"] != ""


async def test_the_first_admin_gets_in_by_a_link(helpdesk, client):
    assert (await helpdesk("migrate", "--admin", "Chair@example.org"))[0] == 0
    _, output = await helpdesk("sign-in", "chair@example.org")
    page, _, fragment = output.splitlines()[0].partition("#")
    session = await client.post("/auth/sign-in", json=dict(parse_qsl(fragment)))
    assert (page, session.json()["member"]["role"]) == ("https://desk.example.org/sign-in", "admin")
    assert "not a plain e-mail address" in (await helpdesk("sign-in", "chair"))[1]
    assert "HELPDESK_URL" in (await helpdesk("sign-in", "chair@example.org", HELPDESK_URL=""))[1]


async def test_qstash_is_given_each_cron_once(helpdesk):
    schedules = {}

    async def qstash(scope, receive, send):
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        if allowed := headers["authorization"] == "Bearer token":
            schedules[headers["upstash-schedule-id"]] = (
                scope["path"],
                headers["upstash-forward-authorization"],
            )
        await JSONResponse({}, 200 if allowed else 401)(scope, receive, send)

    with serving(qstash) as url:
        tokens = ("wrong", "token", "token")
        assert [(await helpdesk("schedule", QSTASH_URL=url, QSTASH_TOKEN=each))[0] for each in tokens] == [
            1,
            0,
            0,
        ]
    assert sorted(schedules.values()) == [
        (f"/v2/schedules/https://desk.example.org/functions/v1/cron/{name}", f"Bearer {desk.CRON_SECRET}")
        for name in ("backfill", "ingest", "maintain", "summarize")
    ]


def test_on_vercel_the_desk_knows_its_own_address():
    given = {"VERCEL_PROJECT_PRODUCTION_URL": "choir.vercel.app", "HELPDESK_URL": ""}
    assert Settings.read(given).helpdesk_url == "https://choir.vercel.app"
    assert Settings.read(given | {"HELPDESK_URL": "https://choir.test"}).helpdesk_url == "https://choir.test"
