"""Has Supabase's database call the crons when they are due, which Vercel's free plan will not.

https://supabase.com/docs/guides/functions/schedule-functions
"""

import psycopg
from psycopg import sql

from infra.crons import CRONS, SCHEDULE
from shared.core.errors import Invalid
from shared.services import Services

_NAME = "helpdesk"
_SECRET = "helpdesk_cron_secret"
# pg_net sends nothing else until a call ends, and the host app's webhooks wait behind it.
_WORK_SECONDS = 20
_TIMEOUT_SECONDS = 30

_EXTENSIONS = """
do $$ begin
    if to_regnamespace('cron') is null then create extension pg_cron; end if;
    if to_regnamespace('net') is null then create extension pg_net with schema extensions; end if;
end $$
"""

# The secret stays in the vault: a job's text is kept, and copied into the log of each run.
_JOB = """
with pruned as (
    delete from cron.job_run_details
    where end_time < now() - interval '7 days'
      and jobid in (select jobid from cron.job where jobname = {name})
)
select net.http_get(
    url := address,
    headers := jsonb_build_object('Authorization', 'Bearer ' || decrypted_secret),
    timeout_milliseconds := {milliseconds}
)
from unnest({functions}::text[], {addresses}::text[]) as wanted (function_name, address),
     vault.decrypted_secrets
where name = {secret} and helpdesk.cron_is_due(function_name)
"""


async def schedule(services: Services) -> None:
    """Safe to run again, as after a change of address or secret."""
    settings = services.settings
    job = sql.SQL(_JOB).format(
        name=_NAME,
        secret=_SECRET,
        functions=[cron.function for cron in CRONS],
        addresses=[
            f"{settings.helpdesk_url.rstrip('/')}{cron.full_path}?seconds={_WORK_SECONDS}" for cron in CRONS
        ],
        milliseconds=1000 * _TIMEOUT_SECONDS,
    )
    try:
        async with services.db.transaction() as connection:
            await connection.execute(_EXTENSIONS)
            updated = await connection.execute(
                "select vault.update_secret(id, %s) from vault.secrets where name = %s",
                (settings.cron_secret, _SECRET),
            )
            if not updated.rowcount:
                await connection.execute(
                    "select vault.create_secret(%s, %s)", (settings.cron_secret, _SECRET)
                )
            await connection.execute(
                "select cron.schedule(%s, %s, %s)", (_NAME, SCHEDULE, job.as_string(connection))
            )
    except psycopg.Error as error:
        raise Invalid(
            f"This needs Supabase's pg_cron, pg_net and vault: {error.diag.message_primary}. "
            "With another Postgres, set QSTASH_URL and QSTASH_TOKEN from Upstash's console."
        ) from error
