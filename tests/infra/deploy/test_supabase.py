"""The desk on a Supabase-like database, through PgBouncer in transaction mode."""

import asyncio
from uuid import uuid4

import pytest

from infra.migrate import migrate
from tests import desk
from tests.infra.running import ROOT

HOST_TABLES = """
create table public.profiles (id uuid primary key, full_name varchar(80), email text);
create table public.memberships (user_id uuid, status text, expires_on date);
"""

# What pg_cron, pg_net and the vault offer, with the requests recorded instead of sent.
SCHEDULER = """
create schema cron; create schema net; create schema vault;
create table cron.job (jobid serial, jobname text unique, schedule text, command text);
create table cron.job_run_details (jobid int, end_time timestamptz);
create function cron.schedule(job_name text, schedule text, command text) returns int language sql as $$
    insert into cron.job values (default, $1, $2, $3)
    on conflict (jobname) do update set schedule = $2, command = $3 returning jobid $$;
create table net.requests (url text, headers jsonb);
create function net.http_get(url text, params jsonb = '{}', headers jsonb = '{}',
                             timeout_milliseconds int = 5000)
returns void language sql as $$ insert into net.requests values ($1, $3) $$;
create table vault.secrets (id uuid default gen_random_uuid(), name text unique, secret text);
create view vault.decrypted_secrets as select name, secret as decrypted_secret from vault.secrets;
create function vault.create_secret(new_secret text, new_name text) returns void language sql as $$
    insert into vault.secrets values (default, $2, $1) $$;
create function vault.update_secret(secret_id uuid, new_secret text) returns void language sql as $$
    update vault.secrets set secret = $2 where id = $1 $$;
"""


@pytest.fixture
def database_url(supabase_url):
    return supabase_url


async def test_members_are_answered_and_handed_over(gemini, articles, person, admin, cron):
    members = [await person(plan="paid") for _ in range(8)]
    replies = await asyncio.gather(*(member.ask("How much is annual membership?") for member in members))
    assert {(reply["tier"], reply["sources"][0]["id"]) for reply in replies} == {(1, "fees")}
    asked = await members[0].post(
        "/chat/escalate", {"conversation_id": members[0].conversation, "reason": "Help"}
    )
    assert asked.is_success, asked.text
    assert asked.json()["escalation_id"] in (await admin.get("/admin/escalations")).text
    for name in ("backfill", "summarize", "maintain"):
        await cron(name)


@pytest.mark.parametrize("role", ["anon", "authenticated"])
async def test_the_data_api_can_reach_nothing_of_ours(services, role):
    reachable = await services.db.all(
        """select relname from pg_class
           where relnamespace = 'helpdesk'::regnamespace
             and (has_table_privilege(%(role)s, oid, 'select, insert, update, delete')
                  or relkind = 'r' and not relrowsecurity)
           union all select proname from pg_proc
           where pronamespace = 'helpdesk'::regnamespace and has_function_privilege(%(role)s, oid, 'execute')
           union all select 'the schema' where has_schema_privilege(%(role)s, 'helpdesk', 'usage')""",
        {"role": role},
    )
    assert reachable == []


async def test_plans_come_from_the_hosts_tables_even_after_migrating_again(services, client, database_url):
    await services.db.run(HOST_TABLES + (ROOT / "infra/deploy/member_directory.sql").read_text())
    await asyncio.to_thread(migrate, database_url)
    limits = []
    for memberships in ([], ["2020-01-01"], ["2020-01-01", "2999-01-01"], [None]):
        id = uuid4()
        await services.db.run("insert into profiles values (%s, 'Lal', 'lal@example.org')", [id])
        for last_day in memberships:
            await services.db.run("insert into memberships values (%s, 'active', %s)", [id, last_day])
        limits.append((await desk.Person(client, id, desk.token(id)).get("/chat/rate-limit")).json()["limit"])
    assert limits == [5, 5, 30, 30]


async def test_the_schedule_calls_each_cron_when_it_is_due(services, helpdesk, client, paid, escalate):
    await services.db.run(SCHEDULER)
    assert (await helpdesk("schedule", CRON_SECRET="an earlier one"))[0] == 0
    assert (await helpdesk("schedule"))[0] == 0
    [job] = await services.db.all("select * from cron.job")
    assert (job["schedule"], desk.CRON_SECRET in job["command"]) == ("*/5 * * * *", False)

    async def tick():
        await services.db.run(job["command"])
        requests = await services.db.all("delete from net.requests returning *")
        return sorted([(await client.get(**request)).json()["name"] for request in requests])

    assert (await tick(), await tick()) == (["backfill", "maintain", "summarize"], [])
    await services.db.run("update helpdesk.cron_runs set ran_at = ran_at - interval '1 hour'")
    assert "summarize" not in await tick()
    await escalate(paid)
    await services.db.run("update helpdesk.escalations set returned = true")
    assert await tick() == ["maintain"]


async def test_scheduling_without_pg_cron_says_what_to_do(helpdesk):
    status, output = await helpdesk("schedule")
    assert (status, "QSTASH_TOKEN" in output) == (1, True)
