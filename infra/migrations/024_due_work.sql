-- What a run leaves for `helpdesk.has_work`, which cannot see the settings or Redis.
alter table helpdesk.cron_runs
    add column began_at timestamptz,
    add column setup jsonb,
    add column outlook jsonb,
    -- When a scheduler last asked, and found nothing to do.
    add column idle_at timestamptz;

create index on helpdesk.conversations (deletes_at) where deletes_at is not null;

drop function if exists helpdesk.cron_is_due(text);
