import psycopg
import pytest

from tests import supabase
from tests.servers import new_database


def contents(url):
    with psycopg.connect(url) as connection:
        tables = connection.execute(
            "select tablename from pg_tables where schemaname = 'helpdesk'"
        ).fetchall()
        return {
            name: sorted(connection.execute(f"select t::text from helpdesk.{name} t"))
            for (name,) in tables
            if name != "knowledge"  # Its version moves on, to leave cached answers behind.
        }


@pytest.fixture
def database_url(supabase_direct_url):
    return supabase_direct_url


@pytest.fixture
async def backup(gemini, articles, helpdesk, free, tmp_path):
    await free.ask("How much is annual membership?")
    status, output = await helpdesk("backup", tmp_path / "desk.dump")
    assert status == 0, output
    return tmp_path / "desk.dump"


async def test_a_backup_restores_every_row_into_a_new_project(backup, helpdesk, database_url, postgres_url):
    assert backup.stat().st_mode & 0o077 == 0
    with new_database(postgres_url) as empty:
        url = supabase.lay_out(empty)
        status, output = await helpdesk("restore", backup, DATABASE_URL=url)
        assert status == 0, output
        assert contents(url) == contents(database_url)
        assert all(contents(url)[table] for table in ("messages", "vectors"))
        with psycopg.connect(url) as connection:
            assert connection.execute(
                "select has_schema_privilege('anon', 'helpdesk', 'usage')"
            ).fetchone() == (False,)


async def test_a_live_desk_is_replaced_only_when_asked_and_then_answers(backup, helpdesk, services, free):
    await services.db.run("delete from helpdesk.articles")
    assert "--replace" in (await helpdesk("restore", backup))[1]
    assert (await helpdesk("restore", backup, "--replace"))[0] == 0
    assert len(await free.messages()) == 2
    assert "Saturdays" in (await free.ask("When is the office open?"))["content"]


async def test_a_damaged_backup_changes_nothing(backup, helpdesk, database_url):
    before = contents(database_url)
    backup.write_bytes(backup.read_bytes()[:-500])
    assert (await helpdesk("restore", backup, "--replace"))[0] == 1
    assert contents(database_url) == before


async def test_a_backup_never_overwrites_a_file(helpdesk, tmp_path):
    (tmp_path / "old.dump").write_text("last year")
    assert (await helpdesk("backup", tmp_path / "old.dump"))[0] == 1
    assert (tmp_path / "old.dump").read_text() == "last year"
