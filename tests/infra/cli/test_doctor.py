import jwt
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from infra.cli import main
from infra.site import Site
from shared.core.settings import Settings
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.services import Services
from tests import desk
from tests.servers import new_database
from tests.stand_ins.server import serving

SECRET = "0123456789abcdef" * 2


@pytest.fixture(scope="module")
def providers():
    """The little of Supabase and Resend that the doctor asks about. A key chooses its own answer."""

    def keys(request):
        return JSONResponse({"keys": [{"kty": "EC"}]})

    def sign_in(request):
        key = request.headers["apikey"]
        return JSONResponse({"mailer_autoconfirm": key == "unconfirmed"}, 401 if key == "wrong" else 200)

    def code(request):
        fault = "captcha_failed" if request.headers["apikey"] == "guarded" else "validation_failed"
        return JSONResponse({"error_code": fault}, 400)

    def domains(request):
        if request.headers["authorization"] == "Bearer wrong":
            return JSONResponse({"name": "validation_error", "message": "API key is invalid"}, 400)
        return JSONResponse({"data": [{"name": "choir.test", "status": "verified"}]})

    routes = [
        Route("/auth/v1/.well-known/jwks.json", keys),
        Route("/auth/v1/settings", sign_in),
        Route("/auth/v1/otp", code, methods=["POST"]),
        Route("/domains", domains),
        Route("/emails", lambda request: JSONResponse({"id": "1"}), methods=["POST"]),
    ]
    with serving(Starlette(routes=routes)) as url:
        yield url


@pytest.fixture
async def doctor(gemini, helpdesk, environment, services, providers, articles, admin, cron, tmp_path):
    """Examines a desk that is ready for production, but for the settings given."""
    main(["init", str(tmp_path / "choir")])
    file = tmp_path / "choir" / "desk.toml"
    file.write_text(file.read_text().replace("example.org", "choir.test"))
    for name in ("backfill", "summarize", "maintain"):
        await cron(name)
    ready = {"HELPDESK_DESK": str(file.parent), "CRON_SECRET": SECRET}
    ready |= {"SUPABASE_URL": providers, "SUPABASE_ANON_KEY": "public"}
    ready |= {"RESEND_API_URL": providers, "RESEND_API_KEY": "key", "RESEND_FROM": "Desk <desk@choir.test>"}
    ready |= {"RESEND_WEBHOOK_SECRET": SECRET}
    with serving(Site(Services(Settings.read(environment)))) as url:
        yield lambda *words, **changes: helpdesk("doctor", *words, **ready | {"HELPDESK_URL": url} | changes)


def failures(output):
    """Each failure, with the remedy that follows it."""
    lines = output.splitlines()
    return [f"{line} {lines[n + 1]}" for n, line in enumerate(lines) if line.startswith("  FAIL")]


def assert_found(output, *expected):
    assert len(failures(output)) == len(expected), output
    for failure, (fault, remedy) in zip(failures(output), expected, strict=True):
        assert fault in failure, output
        assert remedy in failure.partition("→")[2], output


async def test_a_ready_desk_passes_after_real_calls(doctor, gemini):
    status, output = await doctor("--send")
    assert (status, "warn" in output) == (0, False), output
    assert {call.model for call in gemini.generations} == {"gemini-3.5-flash-lite", "gemini-helium"}
    assert "Sent to admin@example.org" in output


async def test_each_wrong_setting_is_named_with_its_remedy(doctor, providers):
    status, output = await doctor(
        CRON_SECRET=desk.CRON_SECRET,
        UPSTASH_REDIS_REST_TOKEN="wrong",
        GEMINI_LARGE_MODEL="gemini-1.5-pro",
        SUPABASE_ANON_KEY="unconfirmed",
        RESEND_FROM="desk@elsewhere.test",
        HELPDESK_URL=providers,
    )
    assert status == 1
    assert_found(
        output,
        ("CRON_SECRET", "openssl"),
        ("Redis", "UPSTASH_REDIS_REST_TOKEN"),
        ("no longer has gemini-1.5-pro", "GEMINI_LARGE_MODEL"),
        ("does not confirm", "Confirm email"),
        ("elsewhere.test", "MAIL_FROM"),
        ("Functions that do not answer", "HELPDESK_URL"),
    )


async def test_an_unfinished_desk_is_told_what_is_left(doctor, services):
    await store.save(
        services, [Article(id="demo", title="Demo", content="A sample.", language="en", sample=True)]
    )
    await services.db.run("delete from helpdesk.staff")
    await services.db.run(
        "update helpdesk.cron_runs set ran_at = now() - interval '2 days' where name = 'maintain'"
    )
    secret_key = jwt.encode({"role": "service_role"}, SECRET)
    _, output = await doctor(HELPDESK_DESK="bma", SUPABASE_ANON_KEY=secret_key, RESEND_API_KEY="wrong")
    assert_found(
        output,
        ("A link", "desk.toml"),
        ("A contact", "desk.toml"),
        ("no admin", "members add"),
        ("Sample articles", "Delete"),
        ("past day: maintain.", "helpdesk schedule"),
        ("secret key", "publishable"),
        ("refused the key", "RESEND_API_KEY"),
    )
    assert secret_key not in output


async def test_a_database_that_is_empty_or_missing_does_not_hide_the_other_checks(doctor, postgres_url):
    with new_database(postgres_url) as url:
        assert_found((await doctor(DATABASE_URL=url))[1], ("Migrations are missing", "helpdesk migrate"))
    _, output = await doctor(DATABASE_URL=url)
    assert_found(output, ("does not exist", "pooler"))
    assert "Redis runs the script" in output


async def test_a_captcha_that_would_stop_every_sign_in_is_found(doctor):
    assert_found((await doctor(SUPABASE_ANON_KEY="guarded"))[1], ("CAPTCHA", "Attack Protection"))


async def test_a_resend_key_without_a_sender_is_half_set_up(doctor):
    _, output = await doctor(RESEND_FROM="")
    assert_found(output, ("half set up", "MAIL_FROM"))


async def test_a_desk_with_no_supabase_and_an_smtp_server_passes(doctor, smtp):
    unset = ("SUPABASE_URL", "SUPABASE_ANON_KEY", "SUPABASE_JWT_ISSUER", "RESEND_API_KEY", "RESEND_FROM")
    own = dict.fromkeys(unset, "") | {"SMTP_URL": smtp.url, "MAIL_FROM": "desk@choir.test"}
    status, output = await doctor("--send", **own)
    assert (status, "warn" in output, "its own sign-in codes" in output) == (0, False, True), output
    assert len(smtp.to("admin@example.org")) == 1
