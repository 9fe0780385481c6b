-- For a scheduler inside the database. Each start of a function uses up some of a free plan's processor
-- time, so a function is called once an hour, and between those only when somebody waits for its work.
create or replace function helpdesk.cron_is_due(_name text) returns boolean language sql stable as $$
    select not exists (select from helpdesk.cron_runs where name = _name and ran_at > now() - interval '57 minutes')
        or case _name
            when 'maintain' then
                exists (select from helpdesk.deliveries where status = 'queued' and next_try_at <= now())
                or exists (select from helpdesk.conversations where with_staff_until <= now())
                or exists (select from helpdesk.escalations e
                           where closed_at is null and helpdesk.unanswered_since(e) > coalesce(reminded_at, '-infinity'))
            when 'backfill' then
                exists (select from helpdesk.cron_runs
                        where name = _name and (result ->> 'embedded')::int > 0 and (result ->> 'backlog')::int > 0)
            else false end
$$;
