import os
import re
import signal
import socket
import stat
import time
from urllib.parse import urlsplit

import httpx
import jwt
import pytest

from infra.local import processes, programs
from infra.local.folder import DataFolder
from tests.infra.running import ask, call, command, serve

FEES = "How much is membership?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a desk's folder")


@pytest.fixture(scope="module")
def served(folder):
    """With no key, and no way to fetch the embedding model."""
    (folder / "cache" / "helpdesk").mkdir(parents=True)
    programs.program("postgres")
    (folder / "cache" / "helpdesk" / "servers").symlink_to(programs.cache())
    offline = {"HELPDESK_EMBEDDINGS": "", "HF_HUB_OFFLINE": "1", "XDG_CACHE_HOME": str(folder / "cache")}
    with serve(folder, **offline) as running:
        yield running


def test_a_demo_member_gets_the_fees_with_their_source(served):
    kinds = [member["kind"] for member in httpx.get(f"{served.url}/demo/members").json()["members"]]
    assert kinds == ["free", "paid", "volunteer", "admin"]
    reply = ask(served.url, served.sign_in("free"), FEES)
    assert "₹500" in reply["content"]
    assert reply["sources"][0]["id"] == "membership-fees"


def test_each_token_is_a_new_member_of_its_kind(served, folder):
    tokens = [command(folder, "token", kind).stdout.strip() for kind in ("free", "free", "admin")]
    assert len({jwt.decode(token, options={"verify_signature": False})["sub"] for token in tokens}) == 3
    statuses = [call(served.url, token, "GET", "/admin/articles").status_code for token in tokens]
    assert statuses == [403, 403, 200]


def test_the_settings_file_is_private(served, folder):
    data = folder / ".helpdesk" / "bma"
    assert stat.S_IMODE((data / "env").stat().st_mode) == 0o600
    assert DataFolder(data).environment()["HELPDESK_URL"] == served.url


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Host": "rebound.example:8000"},
        {"Host": "localhost.rebound.example", "Origin": "http://localhost.rebound.example"},
        {"X-Forwarded-For": "203.0.113.9"},
    ],
)
def test_the_demo_refuses_other_sites_and_tunnels(served, headers):
    assert httpx.get(f"{served.url}/demo/members", headers=headers).status_code == 403
    assert (
        httpx.post(f"{served.url}/demo/sign-in", json={"kind": "admin"}, headers=headers).status_code == 403
    )


@pytest.mark.parametrize("body", [b"", b"{", b'{"kind": "root"}'])
def test_a_malformed_demo_sign_in_is_a_400(served, body):
    assert httpx.post(f"{served.url}/demo/sign-in", content=body).status_code == 400


def test_a_second_copy_says_where_the_first_is(served, folder):
    second = command(folder, "serve", "--port", 0)
    assert (second.returncode, served.url in second.stderr) == (1, True)
    assert httpx.get(f"{served.url}/demo/members").is_success


def test_another_desk_is_not_served_from_this_ones_data(served, folder):
    refused = command(folder, "serve", "--port", 0, "--desk", "civic", "--data-dir", ".helpdesk/bma")
    assert (refused.returncode, "holds the data of the desk bma" in refused.stderr) == (1, True)


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = command(tmp_path, "serve", "--port", port)
    assert (refused.returncode, f"Port {port} is already in use" in refused.stderr) == (1, True)


def test_data_survives_kill_9_and_a_deleted_sample_stays_deleted(tmp_path):
    with serve(tmp_path, "--data-dir", "data") as first:
        member, admin = first.sign_in("free"), first.sign_in("admin")
        ask(first.url, member, FEES)
        assert call(first.url, admin, "DELETE", "/admin/articles/membership-fees").is_success
        ports = ports_of(tmp_path / "data")
        first.process.kill()
    with serve(tmp_path, "--data-dir", "data") as second:
        assert call(second.url, member, "GET", "/chat/rate-limit").json()["used"] == 1
        assert call(second.url, admin, "GET", "/admin/articles/membership-fees").status_code == 404
        ports += ports_of(tmp_path / "data")
    assert second.process.returncode == 0
    assert not any(map(processes.listening, ports))
    assert "Demo Admin" in command(tmp_path, "members", "list", "--data-dir", "data").stdout


def test_a_server_that_dies_is_started_again(tmp_path):
    with serve(tmp_path, "--data-dir", "data") as running:
        member = running.sign_in("free")
        ask(running.url, member, FEES)
        for file in ("postgres/postmaster.pid", "valkey.log"):  # Each begins with its process id.
            os.kill(int(re.match(r"\d+", (tmp_path / "data" / file).read_text())[0]), signal.SIGKILL)
        for _ in range(600):
            if running.log.read_text().count("is running again") == 2:
                break
            time.sleep(0.1)
        assert all(f"{name} stopped" in running.log.read_text() for name in ("Postgres", "Valkey"))
        assert call(running.url, member, "GET", "/health").json()["status"] == "ok"
        assert ask(running.url, member, FEES)["rate_limit"]["used"] == 2
        ports = ports_of(tmp_path / "data")
    assert not any(map(processes.listening, ports))


def test_somebody_elses_database_gets_no_demo_and_no_samples(tmp_path, environment):
    environment |= {"HELPDESK_DEMO": "true"}
    with serve(tmp_path, **environment) as running:
        assert httpx.post(f"{running.url}/demo/sign-in", json={"kind": "admin"}).status_code == 404
        refused = command(tmp_path, "token", "admin", **environment)
        assert (refused.returncode, refused.stdout) == (1, "")
    assert "Loading the articles" not in running.log.read_text()
    assert not list((tmp_path / ".helpdesk" / "bma").glob("*.log"))


def ports_of(data):
    settings = DataFolder(data).environment()
    return [urlsplit(settings[name]).port for name in ("DATABASE_URL", "UPSTASH_REDIS_REST_URL")]
