"""Everything here stays on loopback, and Caddy signs its own certificates."""

import json
import os
import re
import shlex
import shutil
import signal
import ssl
import subprocess
import tarfile
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import httpx
import psycopg
import pytest

from infra.local import caddy, nightly, processes, programs, server
from infra.local.address import Address
from infra.local.folder import DataFolder
from shared.core.errors import Invalid
from shared.http.routes import PREFIX
from tests.infra.running import call, command, serve

URL = "https://help.example.org"
ADMIN = "lal@example.org"
LIGHT = {"HELPDESK_RERANKER": "none"}
HALL = "# Hall hire\n\nHiring the hall costs ₹750 an hour.\n"


def rows(data, sql):
    with psycopg.connect(DataFolder(data).environment()["DATABASE_URL"]) as connection:
        return connection.execute(sql).fetchall()


def signed_in(folder, web, *words):
    """Uses a one-time link, and gives the session's headers."""
    link = urlsplit(command(folder, "sign-in", ADMIN, *words).stdout.strip())
    reply = web.post(f"{PREFIX}/auth/sign-in", json=dict(parse_qsl(link.fragment))).raise_for_status()
    return {"Authorization": f"Bearer {reply.json()['token']}"}


def backups_of(data):
    assert processes._wait(lambda: nightly.taken(data / "backups"))
    return nightly.taken(data / "backups")


def test_a_new_desk_over_https_and_its_backup_in_a_new_folder(tmp_path):
    url, data = f"https://localhost:{processes.free_port()}", tmp_path / ".helpdesk" / "public"
    with serve(tmp_path, "--public", url, "--workers", "2", port=None, **LIGHT) as running:
        assert running.url == url
        root = data / "caddy/pki/authorities/local/root.crt"
        assert processes._wait(lambda: list(data.glob("caddy/certificates/local/*/*.json")))
        with httpx.Client(base_url=url, verify=ssl.create_default_context(cafile=root), timeout=60) as web:
            assert web.get(f"{PREFIX}/health").json()["status"] == "ok"
            assert web.post("/demo/sign-in", json={"kind": "admin"}).status_code == 404
            assert rows(data, "select from helpdesk.articles") == []
            assert "example.org" not in web.get(f"{PREFIX}/desk").raise_for_status().text
            for step in re.findall(r"^  helpdesk (.*)", running.log.read_text(), re.MULTILINE):
                done = command(tmp_path, *shlex.split(step.replace("YOUR_EMAIL", ADMIN)))
            assert done.stdout.startswith(f"{url}/sign-in#")
            assert web.get(f"{PREFIX}/admin/articles", headers=signed_in(tmp_path, web)).is_success
            os.kill(running.process.pid, signal.SIGSTOP)  # Only the other worker can answer now.
            try:
                with httpx.Client(base_url=inner_address(data), timeout=60) as inner:
                    assert inner.get(f"{PREFIX}/health").is_success
            finally:
                os.kill(running.process.pid, signal.SIGCONT)
        (tmp_path / "hall.md").write_text(HALL)
        assert command(tmp_path, "ingest", "hall.md").returncode == 0
        backups_of(data)[0].unlink()
        report = command(tmp_path, "doctor").stdout
        assert "backup is missing" in report and "Vercel" not in report
        running.process.kill()
    assert processes._wait(lambda: not processes.listening(urlsplit(url).port))
    assert command(tmp_path, "token", "admin").returncode == 1
    assert "Give --public" in command(tmp_path, "serve", "--port", 0, "--data-dir", data).stderr

    settings = data / "desk/desk.toml"
    settings.write_text(settings.read_text().replace("New Help Desk", "Choir Desk"))
    with serve(tmp_path, "--public", URL, "--workers", "1", **LIGHT) as running:
        [backup] = backups_of(data)
    assert (running.process.returncode, backup.stat().st_mode & 0o077) == (0, 0)
    restored = command(tmp_path, "restore", backup, "--data-dir", "new")
    assert restored.returncode == 0, restored.stderr
    with serve(tmp_path, "--public", URL, "--workers", "1", "--data-dir", "new", **LIGHT) as running:
        with httpx.Client(base_url=running.url) as web:
            assert "Choir Desk" in web.get(f"{PREFIX}/desk").text
            admin = signed_in(tmp_path, web, "--data-dir", "new")
            assert "Hall hire" in web.get(f"{PREFIX}/admin/articles", headers=admin).text
        assert (
            "₹750" in command(tmp_path, "ask", "What does hiring the hall cost?", "--data-dir", "new").stdout
        )


def inner_address(data):
    return "http://" + (data / "caddy/Caddyfile").read_text().split("reverse_proxy ")[-1].split()[0]


def test_a_demo_becomes_public_only_without_its_admins_tokens_and_samples(tmp_path):
    (tmp_path / "hall.md").write_text(HALL)
    with serve(tmp_path, "--data-dir", "demo", **LIGHT) as demo:
        tokens = [
            demo.sign_in("admin"),
            command(tmp_path, "token", "admin", "--data-dir", "demo").stdout.strip(),
        ]
        for words in (["ingest", "hall.md"], ["backup", "demo.dump"]):
            assert command(tmp_path, *words, "--data-dir", "demo").returncode == 0
    public = ("serve", "--public", URL, "--port", 0, "--data-dir")
    assert "was a demo" in command(tmp_path, *public, "demo").stderr
    assert (
        "a demo's" in command(tmp_path, *public, "new", **DataFolder(tmp_path / "demo").environment()).stderr
    )

    assert command(tmp_path, "restore", "demo.dump", "--data-dir", "new").returncode == 0
    with serve(tmp_path, "--public", URL, "--workers", "1", "--data-dir", "new", **LIGHT) as running:
        assert [call(running.url, token, "GET", "/admin/articles").status_code for token in tokens] == [
            401,
            401,
        ]
        assert rows(tmp_path / "new", "select from helpdesk.staff") == []
        assert rows(tmp_path / "new", "select title from helpdesk.articles") == [("Hall hire",)]
    assert not (tmp_path / "new/caddy").exists()


@pytest.mark.parametrize("own_proxy", [False, True])
def test_a_guest_cannot_choose_their_address(tmp_path, own_proxy):
    assert command(tmp_path, "init", "choir").returncode == 0
    settings, data = tmp_path / "choir/desk.toml", tmp_path / "data"
    settings.write_text(settings.read_text().replace("guests = false", "guests = true"))
    (tmp_path / "choir/articles/hall.md").write_text(HALL)
    url = URL if own_proxy else f"https://localhost:{processes.free_port()}"
    words = ("--public", url, "--workers", "1", "--desk", "choir", "--data-dir", "data")
    with serve(tmp_path, *words, port=0 if own_proxy else None, **LIGHT) as running:
        assert rows(data, "select title from helpdesk.articles") == [("Hall hire",)]
        assert own_proxy or processes._wait(lambda: list(data.glob("caddy/certificates/local/*/*.json")))
        trust = own_proxy or ssl.create_default_context(cafile=data / "caddy/pki/authorities/local/root.crt")
        with httpx.Client(base_url=running.url + PREFIX, verify=trust, timeout=60) as web:
            for claimed, seen in [(1, 8), (2, 8), (3, 9)]:
                headers = [("X-Forwarded-For", f"203.0.113.{each}") for each in (claimed, seen)]
                body = web.post("/chat/start", json={}, headers=headers).raise_for_status().json()
                headers.append(("Authorization", f"Bearer {body['guest_token']}"))
                body = {"conversation_id": body["conversation_id"], "message": "What does the hall cost?"}
                web.post("/chat/message", json=body, headers=headers).raise_for_status()
        assert rows(data, "select count(distinct address) from helpdesk.turns") == [(1 + own_proxy,)]


def test_a_domain_gets_a_public_certificate_and_no_admin_endpoint(tmp_path):
    """`adapt` only translates the file."""
    (tmp_path / "Caddyfile").write_text(caddy.caddyfile(Address.read(URL), 8123))
    adapt = [programs.program("caddy", programs.CADDY), "adapt"]
    config = json.loads(subprocess.check_output(adapt, cwd=tmp_path, env={"HOME": str(tmp_path)}))
    [site] = config["apps"]["http"]["servers"].values()
    assert (site["listen"], config["admin"]["disabled"]) == ([":443"], True)
    assert config["apps"]["pki"]["certificate_authorities"]["local"]["install_trust"] is False
    assert "internal" not in json.dumps(config) and "trusted_proxies" not in site


def test_a_taken_https_port_is_explained(tmp_path):
    with server.listening(0) as taken:
        address = Address.read(f"https://localhost:{taken.getsockname()[1]}")
        with pytest.raises(Invalid, match="Another program"), caddy.caddy(tmp_path, address, address.port):
            pass


@pytest.mark.parametrize(
    "text",
    [
        "",
        "http://help.example.org",
        "ftp://a.org",
        "https://a.org/help",
        "https://a.org:x",
        "https://a.org {",
        "https://me@a.org",
        "https://*.a.org",
    ],
)
def test_an_unfit_address_is_refused(text):
    with pytest.raises(Invalid):
        Address.read(text)


def test_an_address_is_written_as_browsers_write_it():
    assert str(Address.read("Hilfe.München.example:443/")) == "https://hilfe.xn--mnchen-3ya.example"


async def test_a_fortnight_of_backups_is_kept_and_a_cut_one_is_refused(services, helpdesk, tmp_path):
    for day in range(1, 20):
        (tmp_path / f"2020-01-{day:02}.tar").touch()
    (tmp_path / "mine.tar").touch()
    evening = services.desk.next_midnight(datetime(2030, 1, 1, tzinfo=UTC)) - timedelta(hours=1)
    for hours in (0, 3, 5):
        services.now = lambda hours=hours: evening + timedelta(hours=hours)
        nightly.take_if_due(services, tmp_path)
    kept = nightly.taken(tmp_path)
    assert [file.stem for file in kept[-3:]] == ["2020-01-19", "2030-01-01", "2030-01-02"]
    assert (len(kept), (tmp_path / "mine.tar").exists()) == (nightly.KEPT, True)
    with tarfile.open(kept[-1]) as archive:
        assert archive.getnames()[:2] == ["database.dump", "desk/desk.toml"]
    kept[-1].write_bytes(kept[-1].read_bytes()[:20_000])
    status, output = await helpdesk("restore", kept[-1], "--replace")
    assert (status, "damaged" in output) == (1, True)


async def test_the_operator_is_told_once_of_a_failed_backup(services, resend, tmp_path):
    (tmp_path / "backups").touch()
    for _ in range(2):
        await nightly.take_or_tell(services, tmp_path / "backups")
    [mail] = resend.to(services.settings.operator_email)
    assert "backup failed" in mail["subject"]


def test_install_writes_a_service_that_systemd_accepts(tmp_path):
    """The only programs on the path are stand-ins, so nothing is installed on this machine."""
    tools, calls, data = tmp_path / "bin", tmp_path / "calls", tmp_path / "100% our $desk"
    tools.mkdir()
    for name in ("sudo", "install", "systemctl"):
        script = f'#!/bin/sh\necho "$*" >> "{calls}"\n[ "$1" != is-active ]\n'
        (tools / name).write_text(script)
        (tools / name).chmod(0o755)
    words = ("serve", "--public", URL, "--install", "--data-dir", data)
    command(tmp_path, *words, PATH=str(tools), GEMINI_API_KEY="old", RESEND_FROM='"Desk" <a@example.org>')
    done = command(tmp_path, *words, PATH=str(tools), GEMINI_API_KEY="new$key")
    assert (done.returncode, "journalctl" in done.stderr) == (1, True)  # The stand-in starts nothing.
    assert "enable helpdesk.service" in calls.read_text()
    assert (data / "settings.env").read_text().splitlines()[1:] == [
        r'RESEND_FROM="\"Desk\" <a@example.org>"',
        r'GEMINI_API_KEY="new\$key"',
    ]
    assert (data / "settings.env").stat().st_mode & 0o077 == 0
    unit = (data / "helpdesk.service").read_text()
    assert f'"--public={URL}"' in unit and '100%% our $$desk"' in unit
    assert "WantedBy=multi-user.target" in unit and "new$key" not in unit
    if not shutil.which("systemd-analyze") and not os.environ.get("CI"):
        pytest.skip("systemd is not installed")
    verified = subprocess.run(["systemd-analyze", "verify", data / "helpdesk.service"], capture_output=True)
    assert (verified.returncode, verified.stderr) == (0, b"")
