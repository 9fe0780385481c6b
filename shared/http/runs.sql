create or replace function helpdesk.source_is_due(s helpdesk.sources, _now timestamptz) returns boolean
language sql immutable as $$
    select s.due_at is not null and greatest(s.due_at, s.paused_until, s.claimed_until) <= _now
$$;

-- For a scheduler inside the database. Each start of a function uses up some of a free plan's processor
-- time, so a function is called once an hour, and between those only when somebody waits for its work.
-- Sources have their own schedules, so `ingest` needs no hourly call.
create or replace function helpdesk.cron_is_due(_name text) returns boolean language sql stable as $$
    select _name <> 'ingest'
        and not exists (select from helpdesk.cron_runs where name = _name and ran_at > now() - interval '57 minutes')
        or case _name
            when 'maintain' then
                exists (select from helpdesk.deliveries where status = 'queued' and next_try_at <= now())
                or exists (select from helpdesk.conversations where with_staff_until <= now())
                or exists (select from helpdesk.escalations e
                           where closed_at is null and helpdesk.unanswered_since(e) > coalesce(reminded_at, '-infinity'))
            when 'backfill' then
                exists (select from helpdesk.cron_runs
                        where name = _name and ((result ->> 'embedded')::int > 0 and (result ->> 'backlog')::int > 0
                                                or (result ->> 'given_questions')::int > 0))
                or exists (select from helpdesk.cron_runs sync, helpdesk.cron_runs own
                           where (sync.name, own.name) = ('ingest', _name) and sync.ran_at > own.ran_at
                               and (sync.result ->> 'backlog')::int > 0)
            when 'ingest' then exists (select from helpdesk.sources s where helpdesk.source_is_due(s, now()))
            else false end
$$;
