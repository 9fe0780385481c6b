"""Brings a database up to date: tables from `migrations/`, and routines from the SQL files in `shared/`."""

import hashlib
from pathlib import Path

import psycopg

import shared
from shared.core.errors import Invalid

MIGRATIONS = Path(__file__).parent / "migrations"
LIBRARY = Path(shared.__file__).parent

# The schema's comment holds the digest of the routines that were last applied.
APPLIED_ROUTINES = "select obj_description('helpdesk'::regnamespace, 'pg_namespace')"

# The lock belongs to the transaction, so it holds through a pooler. A second run waits here, and then
# finds nothing left to do.
_BEGIN = """
select pg_advisory_xact_lock(hashtext('helpdesk.migrations'));
-- Better to fail than to keep members' requests queued behind a lock that we are waiting for.
set local lock_timeout = '10s';
create schema if not exists helpdesk;
create table if not exists helpdesk.migrations (
    name text primary key,
    applied_at timestamptz not null default now()
);
-- Supabase keeps extensions in a schema of their own, and a new one lands in the first on the path.
select set_config('search_path', 'extensions, ' || current_setting('search_path'), true)
where 'extensions' = any(current_schemas(false));
"""

# Supabase's data API signs in as `anon` or `authenticated`. Only the tables' owner may reach ours.
_CLOSE_DOORS = """
do $$
declare
    target text;
    kind text;
begin
    for target in
        select format('helpdesk.%I', tablename) from pg_tables
        where schemaname = 'helpdesk' and not rowsecurity
    loop
        execute format('alter table %s enable row level security', target);
    end loop;
    for target in
        select 'public' union all select rolname from pg_roles where rolname in ('anon', 'authenticated')
    loop
        execute format('revoke all on schema helpdesk from %s', target);
        foreach kind in array array['tables', 'sequences', 'routines'] loop
            execute format('revoke all on all %s in schema helpdesk from %s', kind, target);
        end loop;
    end loop;
end $$
"""


def files() -> list[Path]:
    return sorted(MIGRATIONS.glob("[0-9]*.sql"))


def routines() -> list[Path]:
    """The files of SQL functions and triggers, each of which stands beside its subject."""
    return sorted(LIBRARY.rglob("*.sql"))


def routines_digest() -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in routines())).hexdigest()


def migrate(url: str) -> list[str]:
    """Apply what is missing, all of it or none, and return the names of the files applied."""
    step = "Creating the schema"
    try:
        with connect(url) as connection:
            connection.execute(_BEGIN)
            applied = {name for (name,) in connection.execute("select name from helpdesk.migrations")}
            missing = [file for file in files() if file.name not in applied]
            for file in missing:
                step = file.name
                connection.execute(file.read_bytes())
                connection.execute("insert into helpdesk.migrations (name) values (%s)", [file.name])
            # An older checkout must not put its routines back over newer tables.
            is_current = applied <= {file.name for file in files()}
            digest = routines_digest()
            if is_current and (missing or connection.execute(APPLIED_ROUTINES).fetchone() != (digest,)):
                # Routines call each other across files, so their bodies are checked on first use.
                connection.execute("set local check_function_bodies = off")
                for file in routines():
                    step = file.name
                    connection.execute(file.read_bytes())
                connection.execute(f"comment on schema helpdesk is '{digest}'")
            step = "Revoking access"
            connection.execute(_CLOSE_DOORS)
    except psycopg.Error as error:
        raise Invalid(f"{step} failed, and the database is as it was: {error}") from error
    return [file.name for file in missing]


def connect(url: str) -> psycopg.Connection:
    """A connection for an operator, who is told why if there is none."""
    try:
        return psycopg.connect(url, prepare_threshold=None, connect_timeout=10)
    except psycopg.OperationalError as error:
        reason = str(error).splitlines()[0]
    except psycopg.Error:  # libpq quotes an address that it cannot parse, password and all.
        reason = "it is not a Postgres URL"
    raise Invalid(f"Cannot connect to the database. Check DATABASE_URL: {reason}")
