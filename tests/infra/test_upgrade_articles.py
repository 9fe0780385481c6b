"""Articles that were stored before imports were remembered."""

import psycopg
import pytest

from functions.admin.knowledge import restoring
from functions.ingest.importing.batch import import_files
from functions.ingest.importing.files import uploaded
from infra import migrate as migrations
from shared.core.database import Database
from shared.knowledge import store
from tests.servers import new_database

ADMIN = "00000000-0000-0000-0000-000000000001"
KEEP = """insert into helpdesk.article_versions (id, language, article, updated_at)
    select id, language, to_jsonb(a) - array['origin', 'author', 'updated_at'], updated_at
    from helpdesk.articles a where {}"""
STEPS = [
    f"insert into helpdesk.members (id) values ('{ADMIN}')",
    """insert into helpdesk.articles (id, language, title, content, origin) values
    ('fees', 'en', 'Fees', 'It is 500 or 5,000.', 'fees.md'), ('fees', 'lus', 'Man', '500 leh 5,000.', null),
    ('hall', 'en', 'Hall', 'It seats 80.', 'hall.md'),
    ('kut', 'en', 'Kut', 'In March.', 'kut.md'), ('kut', 'lus', 'Kut', 'March-ah.', null)""",
    KEEP.format("(id, language) = ('fees', 'en')"),
    f"update helpdesk.articles set content = 'It is 600 or 5,000.', author = '{ADMIN}' where title = 'Fees'",
    KEEP.format("(id, language) = ('kut', 'lus')"),
    KEEP.format("(id, language) = ('kut', 'en')"),
    "delete from helpdesk.articles where id = 'kut'",
]


@pytest.fixture
async def upgraded(services, postgres_url):
    with new_database(postgres_url) as url:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("create schema helpdesk; create table helpdesk.migrations (name text)")
            for file in migrations.files()[:7]:
                connection.execute(file.read_bytes())
                connection.execute("insert into helpdesk.migrations values (%s)", [file.name])
            for step in STEPS:
                connection.execute(step)
        migrations.migrate(url)
        usual, services.db = services.db, Database(url)
        yield services
        await services.db.close()
        services.db = usual


async def test_no_work_is_lost_and_an_old_figure_is_withheld(upgraded):
    texts = {"fees.md": b"It is 500 or 5,000.", "hall.md": b"It seats 90.", "kut.en.md": b"In March."}
    outcome = await import_files(upgraded, [uploaded(name, lambda t=t: t) for name, t in texts.items()])
    assert [file.articles[0].status for file in outcome.files] == ["conflict", "updated", "conflict"]
    english, mizo = await store.get(upgraded, "fees")
    assert (english.content, mizo.stale_figures) == ("It is 600 or 5,000.", ["500"])
    await restoring.undelete(upgraded, "kut")
    assert [text.language for text in await store.get(upgraded, "kut")] == ["en"]
