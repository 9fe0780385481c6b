from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from infra import migrate as migrations
from infra.migrate import migrate
from shared.errors import Invalid
from tests.servers import new_database


def test_simultaneous_runs_apply_each_file_once(postgres_url):
    with new_database(postgres_url) as url, ThreadPoolExecutor() as threads:
        applied = [name for names in threads.map(migrate, [url] * 4) for name in names]
    assert applied == [file.name for file in migrations.files()]


def test_a_failed_migration_leaves_the_database_as_it_was(database_url, tmp_path, monkeypatch):
    (tmp_path / "901_good.sql").write_text("create table helpdesk.extra (id int)")
    (tmp_path / "902_bad.sql").write_text("select 1 / 0")
    monkeypatch.setattr(migrations, "MIGRATIONS", tmp_path)
    with pytest.raises(Invalid, match=r"902_bad\.sql failed.*division by zero"):
        migrate(database_url)
    with psycopg.connect(database_url) as connection:
        assert connection.execute("select to_regclass('helpdesk.extra')").fetchone() == (None,)


def test_a_malformed_address_is_refused_without_showing_its_password():
    with pytest.raises(Invalid, match="DATABASE_URL") as refusal:
        migrate("postgres//me:hunter2@127.0.0.1/db")
    assert "hunter2" not in str(refusal.value)
