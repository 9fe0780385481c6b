"""The database: its tables, who can reach them, and what they say of the desk."""

import asyncio
from collections.abc import AsyncIterator
from datetime import timedelta

import psycopg

from infra import migrate
from infra.crons import CRONS, EVERY_MINUTES
from infra.doctor.findings import Finding, broken, doubtful, fine, unfit
from shared.ai.embedder import DIMENSIONS
from shared.core.errors import Invalid
from shared.http import runs
from shared.knowledge import vectors
from shared.services import Services

_MIGRATE = "Run `helpdesk migrate`."

_OPEN_DOORS = """
select exists (select from pg_tables where schemaname = 'helpdesk' and not rowsecurity)
    or exists (select from pg_roles where rolname in ('anon', 'authenticated')
                                      and has_schema_privilege(oid, 'helpdesk', 'usage'))
"""

_VECTORS = """
select string_to_array(extversion, '.')::int[] >= '{0,8}' as recent, extversion as version,
       to_regtype('vector') is not null as visible, extnamespace::regnamespace::text as schema,
       (select atttypmod from pg_attribute
        where attrelid = 'helpdesk.vectors'::regclass and attname = 'embedding') as size
from pg_extension where extname = 'vector'
"""


async def check(services: Services) -> AsyncIterator[Finding]:
    try:
        (await asyncio.to_thread(migrate.connect, services.settings.database_url)).close()
    except Invalid as problem:
        yield broken(str(problem), "Copy the transaction pooler's URL again, with its password.")
        return
    db = services.db
    applied: set[str] = set()
    if await db.value("select to_regclass('helpdesk.migrations')"):
        applied = {row["name"] for row in await db.all("select name from helpdesk.migrations")}
    shipped = {file.name for file in migrate.files()}
    if missing := sorted(shipped - applied):
        yield broken(f"Migrations are missing: {', '.join(missing)}.", _MIGRATE)
        return
    if newer := sorted(applied - shipped):
        yield doubtful(f"The database is newer than this code: {', '.join(newer)}.", "Update this checkout.")
    elif await db.value(migrate.APPLIED_ROUTINES) != migrate.routines_digest():
        yield broken("The database's functions are not those of this code.", _MIGRATE)
    else:
        yield fine(f"All {len(shipped)} migrations are applied.")
    if await db.value(_OPEN_DOORS):
        yield broken("A table is not closed to Supabase's data API.", _MIGRATE)
    for part in (_vectors, _people, _articles, _crons):
        async for finding in part(services):
            yield finding


async def _vectors(services: Services) -> AsyncIterator[Finding]:
    [found] = await services.db.all(_VECTORS)
    if not found["recent"]:
        yield broken(
            f"pgvector {found['version']} is older than 0.8.", "Run `alter extension vector update`."
        )
    elif not found["visible"]:
        yield broken("pgvector is out of sight.", f"Add {found['schema']} to this role's search_path.")
    elif found["size"] != DIMENSIONS:
        yield broken(
            f"The vector column holds {found['size']} values, not {DIMENSIONS}.",
            f"Change helpdesk.vectors.embedding back to halfvec({DIMENSIONS}).",
        )
    else:
        yield fine(f"pgvector {found['version']}, with vectors of {DIMENSIONS} values.")


async def _people(services: Services) -> AsyncIterator[Finding]:
    try:
        plans = await services.db.all(
            """select plan, count(name), count(email), count(region), count(id = gen_random_uuid()),
                      max(paid_until - current_date)
               from helpdesk.member_directory where plan not in ('free', 'paid') group by plan"""
        )
    except psycopg.ProgrammingError as error:
        yield broken(
            f"helpdesk.member_directory cannot be read: {error.diag.message_primary}.",
            "Create it again from infra/deploy/member_directory.sql.",
        )
    else:
        if plans:
            yield doubtful(
                f"helpdesk.member_directory gives the plan {plans[0]['plan']!r}, which counts as free.",
                "Have the view give 'free' or 'paid'.",
            )
    admins = (
        "select count(*) from helpdesk.staff where role = 'admin' and coalesce(email, whatsapp) is not null"
    )
    if count := await services.db.value(admins):
        yield fine(f"Admins who can be alerted: {count}.")
    else:
        yield unfit(
            services,
            "There is no admin with an e-mail address or a WhatsApp number.",
            "Run `helpdesk members add ADDRESS --role admin`.",
        )


async def _articles(services: Services) -> AsyncIterator[Finding]:
    [live] = await services.db.all(
        """select count(distinct id) filter (where not sample) as own,
                  array_agg(distinct id) filter (where sample) as samples
           from helpdesk.articles a where helpdesk.in_scope(a, 'members', %s)""",
        (services.today,),
    )
    if samples := live["samples"]:
        yield unfit(
            services,
            f"Sample articles are still live: {len(samples)}, such as {samples[0]!r}.",
            "Delete them in the staff console, or replace them with `helpdesk ingest`.",
        )
    if live["own"]:
        yield fine(f"Articles: {live['own']:,}.")
    elif not samples:
        yield unfit(services, "There is nothing to answer from.", "Run `helpdesk ingest FOLDER`.")
    if waiting := await vectors.backlog(services):
        yield doubtful(
            f"Passages without a vector from the current model: {waiting:,}.",
            "Keywords find them until the backfill cron has caught up.",
        )


async def _crons(services: Services) -> AsyncIterator[Finding]:
    since = {run.name: services.now() - run.seen_at for run in await runs.latest(services)}
    ages = {cron.function: since.get(cron.function) for cron in CRONS}
    # It is called only when a source is due, so what counts is how long one has waited.
    due = await services.db.value("select min(due_at) from helpdesk.sources")
    ages["ingest"] = services.now() - (due or services.now())
    stopped = [name for name, age in ages.items() if age is None or age > timedelta(hours=26)]
    late = [name for name, age in ages.items() if age and age > timedelta(hours=2)]
    remedy = f"On Vercel run `helpdesk schedule`; check CRON_SECRET; then wait {EVERY_MINUTES} minutes."
    if services.settings.helpdesk_served:
        remedy = "They run while `helpdesk serve` does."
    if stopped:
        yield unfit(services, f"Crons that have not run in the past day: {', '.join(stopped)}.", remedy)
    elif late:
        yield doubtful(f"Crons that have not run in the past two hours: {', '.join(late)}.", remedy)
    else:
        yield fine("No cron is behind with its work.")
