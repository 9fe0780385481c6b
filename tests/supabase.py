"""A database as Supabase gives one: no superuser, extensions in their own schema, roles for the data API,
and a transaction pooler in front. `pytest --supabase` runs any test on it."""

import os
import pwd
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from infra.local import processes
from tests.programs import system_program

OWNER = "project_owner"

_ROLES = """
create role anon nologin;
create role authenticated nologin;
create role {owner} login password '{password}';
alter role {owner} set search_path = "$user", public, extensions;
"""

# The default privileges are more generous than Supabase's own, which reach only `public`.
_LAYOUT = """
grant create on database {database} to {owner};
grant all on schema public to {owner};
create schema extensions;
create extension vector with schema extensions;
grant usage on schema extensions to public;
alter default privileges for role {owner} grant all on schemas to anon, authenticated;
alter default privileges for role {owner} grant all on tables to anon, authenticated;
alter default privileges for role {owner} grant all on sequences to anon, authenticated;
alter default privileges for role {owner} grant all on functions to anon, authenticated;
"""

_POOLER = """
[databases]
* = host=127.0.0.1 port={database_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
; Hand each transaction another connection, so that anything left in a session is missed at once.
server_round_robin = 1
min_pool_size = 3
max_client_conn = 500
"""


def lay_out(superuser_url):
    """Make an empty database like a new project's, and return its owner's URL."""
    address = urlsplit(superuser_url)
    names = {"owner": OWNER, "password": address.password, "database": address.path[1:]}
    with psycopg.connect(superuser_url) as connection:
        if not connection.execute("select from pg_roles where rolname = %s", [OWNER]).rowcount:
            connection.execute(_ROLES.format(**names))
        connection.execute(_LAYOUT.format(**names))
    return as_owner(superuser_url)


def as_owner(superuser_url, port=None):
    address = urlsplit(superuser_url)
    return f"postgresql://{OWNER}:{address.password}@127.0.0.1:{port or address.port}{address.path}"


@contextmanager
def pooler(postgres_url):
    """PgBouncer in front of every database of a server. Yields its port."""
    program, address, port = system_program("pgbouncer"), urlsplit(postgres_url), processes.free_port()
    with tempfile.TemporaryDirectory(prefix="helpdesk-pooler-") as name:
        folder = Path(name)
        (folder / "users").write_text(f'"{OWNER}" "{address.password}"\n')
        (folder / "pooler.ini").write_text(_POOLER.format(database_port=address.port, port=port))
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None  # It refuses to run as root.
        for path in [folder, *folder.iterdir()] if user else ():
            os.chown(path, user, -1)
        with (
            processes.sole_log(folder / "log") as log,
            processes.running(
                [program, "pooler.ini"], log, lambda: processes.listening(port), cwd=folder, user=user
            ) as server,
        ):
            yield port
            server.kill()  # Asked politely, it would wait for its clients.
