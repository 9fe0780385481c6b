"""Real Postgres and Valkey servers: one of each for a pytest process, emptied for every test."""

import secrets
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg
import pytest

from infra.local.postgres import postgres
from infra.local.valkey import valkey
from infra.migrate import migrate
from tests import supabase


def pytest_addoption(parser):
    parser.addoption(
        "--supabase", action="store_true", help="use a Supabase-like database, through PgBouncer"
    )


@dataclass(frozen=True)
class Upstash:
    url: str
    token: str


@contextmanager
def new_database(postgres_url, template="template0"):
    """The URL of a database that lasts for the block: empty, or a copy of another."""
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        # The default strategy would write every page to the log as well.
        admin.execute(f"create database {name} template {template} strategy file_copy")
        try:
            yield f"{postgres_url.rpartition('/')[0]}/{name}"
        finally:
            admin.execute(f"drop database if exists {name} with (force)")


@pytest.fixture(scope="session")
def postgres_url():
    """The superuser's URL on a throwaway server."""
    with (
        tempfile.TemporaryDirectory(prefix="helpdesk-postgres-") as folder,
        postgres(Path(folder), secrets.token_hex(16), durable=False) as url,
    ):
        yield url


@pytest.fixture(scope="session")
def migrated_template(postgres_url):
    """The name of a migrated database, for `new_database` to copy."""
    with new_database(postgres_url) as url:
        migrate(url)
        yield url.rpartition("/")[2]


@pytest.fixture(scope="session")
def supabase_template(postgres_url):
    with new_database(postgres_url) as url:
        migrate(supabase.lay_out(url))
        yield url.rpartition("/")[2]


@pytest.fixture(scope="session")
def pooler_port(postgres_url):
    with supabase.pooler(postgres_url) as port:
        yield port


@pytest.fixture
def supabase_direct_url(postgres_url, supabase_template):
    with new_database(postgres_url, supabase_template) as url:
        with psycopg.connect(url) as connection:
            connection.execute(f"grant create on database {connection.info.dbname} to {supabase.OWNER}")
        yield supabase.as_owner(url)


@pytest.fixture
def supabase_url(supabase_direct_url, pooler_port):
    return supabase.as_owner(supabase_direct_url, pooler_port)


@pytest.fixture
def database_url(request, postgres_url):
    if request.config.getoption("supabase"):
        yield request.getfixturevalue("supabase_url")
    else:
        with new_database(postgres_url, request.getfixturevalue("migrated_template")) as url:
            yield url


@pytest.fixture(scope="session")
def upstash_server():
    token = secrets.token_hex(16)
    with (
        tempfile.TemporaryDirectory(prefix="helpdesk-valkey-") as folder,
        valkey(Path(folder), token) as url,
        httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as client,
    ):
        yield Upstash(url, token), client


@pytest.fixture
def upstash(upstash_server):
    address, client = upstash_server
    client.post(address.url, json=["FLUSHALL"]).raise_for_status()
    return address
