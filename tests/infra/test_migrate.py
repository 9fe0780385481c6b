from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from infra import migrate as migrations
from infra.migrate import migrate
from shared.core.errors import Invalid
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


def test_a_changed_routine_is_applied_again(database_url, tmp_path, monkeypatch):
    monkeypatch.setattr(migrations, "LIBRARY", tmp_path)
    for answer in (1, 2):
        (tmp_path / "answer.sql").write_text(
            f"create or replace function helpdesk.answer() returns int language sql as 'select {answer}'"
        )
        migrate(database_url)
        with psycopg.connect(database_url) as connection:
            assert connection.execute("select helpdesk.answer()").fetchone() == (answer,)


def test_an_older_checkout_leaves_newer_routines_alone(database_url, tmp_path, monkeypatch):
    with psycopg.connect(database_url) as connection:
        connection.execute("insert into helpdesk.migrations (name) values ('999_newer.sql')")
    (tmp_path / "old.sql").write_text("create function helpdesk.old() returns int language sql as 'select 1'")
    monkeypatch.setattr(migrations, "LIBRARY", tmp_path)
    migrate(database_url)
    with psycopg.connect(database_url) as connection:
        assert connection.execute("select to_regproc('helpdesk.old')").fetchone() == (None,)


def test_a_malformed_address_is_refused_without_showing_its_password():
    with pytest.raises(Invalid, match="DATABASE_URL") as refusal:
        migrate("postgres//me:hunter2@127.0.0.1/db")
    assert "hunter2" not in str(refusal.value)
