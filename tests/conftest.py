"""A desk for each test: its own database, an empty Redis, and every function behind `client`.

To change a setting, override `environment` in the test's module or mark the test:
`@pytest.mark.settings(HELPDESK_DESK="civic")`. Asking for `gemini` gives the desk a key.
"""

import socket
import ssl
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from uuid import uuid4

import httpx
import httpx2
import pytest

from functions.ingest.importing.batch import import_folder
from infra.site import Site
from shared.core.database import Database
from shared.core.redis import Redis
from shared.core.settings import Settings
from shared.http.routes import PREFIX
from shared.knowledge import store
from shared.knowledge.article import Article
from shared.members import members
from shared.services import Services
from tests import desk
from tests.stand_ins import gemini as gemini_stand_in
from tests.stand_ins.server import serving

pytest_plugins = ["tests.servers", "tests.channels", "tests.chance"]

ARTICLES = [
    Article(
        id="fees",
        language="en",
        category="membership",
        title="Membership fees",
        content="Annual membership costs ₹500 a year. Life membership costs ₹5,000, paid once.",
    ),
    Article(
        id="fees",
        language="lus",
        category="membership",
        title="Member fee",
        content="Kum khat member fee chu ₹500 a ni. Dam chhûng member fee chu ₹5,000 a ni.",
    ),
    Article(
        id="office",
        language="en",
        category="contact",
        title="Office hours",
        content="The office is open on Saturdays from 10 am to 4 pm. It is closed on public holidays.",
    ),
    Article(
        id="football",
        language="en",
        category="events",
        title="Football tournament",
        content="Teams of seven register for the football tournament with the sports secretary.",
    ),
]


def pytest_configure(config):
    config.addinivalue_line("markers", "settings(**variables): environment variables for the desk under test")


def pytest_xdist_auto_num_workers(config):
    """Folders get every core. A file or two is quicker in this process, where `-s` and `--pdb` work."""
    return None if all(Path(argument).is_dir() for argument in config.args) else 0


@pytest.fixture(scope="session", autouse=True)
def certificates_read_once():
    """Every new HTTP client would read the trusted certificates again, and each test makes several."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        patch.setattr(httpx2, "create_ssl_context", cache(httpx2.create_ssl_context))
        yield


@pytest.fixture
def clock():
    return desk.Clock()


@pytest.fixture(scope="session")
def gemini_server():
    stand_in = gemini_stand_in.GeminiStandIn()
    with serving(stand_in.app) as stand_in.url:
        yield stand_in


@pytest.fixture
def gemini(gemini_server):
    gemini_server.reset()
    return gemini_server


@pytest.fixture
def environment(request, database_url, upstash):
    variables = {
        "DATABASE_URL": database_url,
        "UPSTASH_REDIS_REST_URL": upstash.url,
        "UPSTASH_REDIS_REST_TOKEN": upstash.token,
        "SUPABASE_JWT_SECRET": desk.JWT_SECRET,
        "SUPABASE_JWT_ISSUER": desk.ISSUER,
        "CRON_SECRET": desk.CRON_SECRET,
        "HELPDESK_SECRET": "another-secret-for-tests-that-is-long-enough",
        "AI_DEADLINE_SEC": "30",  # On a busy machine, a stand-in can be slower than the real model.
        "HELPDESK_RERANKER": "none",
        "HELPDESK_URL": "https://desk.example.org",
    }
    if "gemini" in request.fixturenames:
        url = request.getfixturevalue("gemini").url
        variables |= {"GEMINI_API_KEY": gemini_stand_in.KEY, "GOOGLE_GEMINI_BASE_URL": url}
    for mark in reversed(list(request.node.iter_markers("settings"))):
        variables |= mark.kwargs
    return variables


@pytest.fixture
async def services(environment, clock):
    services = Services(Settings.read(environment), clock)
    yield services
    await services.close()


@pytest.fixture
async def client(services):
    """Paths are relative to the API's prefix; give a page's as `http://desk/...`."""
    transport = httpx.ASGITransport(Site(services))
    async with httpx.AsyncClient(transport=transport, base_url=f"http://desk{PREFIX}") as client:
        yield client


@pytest.fixture
def person(services, client):
    """Makes a signed-in member, from the fields of `members.Entry`."""

    async def make(**fields):
        id = uuid4()
        await members.save(
            services, members.MemberEntry(id=id, **{"email": f"{id.hex[:8]}@example.org", **fields})
        )
        return desk.Person(client, id, desk.token(id))

    return make


@pytest.fixture
async def free(person):
    return await person(name="Free Member")


@pytest.fixture
async def paid(person):
    return await person(name="Paid Member", plan="paid")


@pytest.fixture
async def admin(person):
    return await person(name="Desk Admin", email="admin@example.org", role="admin")


@pytest.fixture
def cron(client):
    """Runs a scheduled function and returns its report."""

    async def run(name):
        response = await desk.Person(client, None, desk.CRON_SECRET).get(f"/cron/{name}")
        assert response.status_code == 200, response.text
        return response.json()

    return run


@pytest.fixture
def limits(services):
    """Changes the desk's limits for this test."""
    return partial(desk.change_limits, services)


@pytest.fixture
def outage(services):
    """`with outage("db")` or `outage("redis")`: the desk's address for it leads to a closed port."""

    @contextmanager
    def during(name):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            working = getattr(services, name)
            broken = (
                Database(f"postgresql://{address}/x") if name == "db" else Redis(f"http://{address}", "x")
            )
            setattr(services, name, broken)
            try:
                yield
            finally:
                setattr(services, name, working)

    return during


@pytest.fixture
async def articles(services):
    await store.save(services, ARTICLES)


@pytest.fixture
async def samples(services):
    """The articles that come with the desk."""
    await import_folder(services, services.desk.folder / "articles")
