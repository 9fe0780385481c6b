create or replace function helpdesk.source_is_due(s helpdesk.sources, _now timestamptz) returns boolean
language sql immutable as $$
    select s.due_at is not null and greatest(s.due_at, s.paused_until, s.claimed_until) <= _now
$$;

-- Whether a scheduled function has anything to do. Work that nobody waits for, or that the last run could not
-- do, counts only once `_rest` has passed since that run.
create or replace function helpdesk.has_work(_name text, _now timestamptz, _rest interval) returns boolean
language plpgsql stable set jit = off as $$
declare
    own helpdesk.cron_runs := (select r from helpdesk.cron_runs r where name = _name);
    rested boolean := own.ran_at <= _now - _rest;
    writes boolean := own.setup -> 'writes';
begin
    if _name = 'ingest' then
        return exists (select from helpdesk.sources s where helpdesk.source_is_due(s, _now));
    end if;
    if own.setup is null
        or own.setup -> 'edits' <> (select edits from helpdesk.desk)
        -- Another function has seen new settings, such as another embedding model.
        or exists (select from helpdesk.cron_runs where began_at > own.began_at and setup <> own.setup)
        or (own.outlook ->> 'again_at')::timestamptz <= _now
        or rested and (own.result ? 'failed_jobs' or (own.outlook -> 'unfinished')::boolean)
    then
        return true;
    end if;

    if _name = 'summarize' then
        return writes and rested and exists (
            select from helpdesk.conversations where message_count > 10 and message_count - summary_count >= 5);
    elsif _name = 'backfill' then
        return (rested or own.result -> 'backlog' = '0' or own.result -> 'embedded' > '0') and exists (
                select from helpdesk.vectors
                where (model < own.outlook ->> 'embedder' or model > own.outlook ->> 'embedder')
                  and (claimed_until is null or claimed_until <= _now))
            or writes and (rested or own.result -> 'given_questions' > '0') and exists (
                select from helpdesk.passages p
                join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
                where kind = 'text' and questions is null and table_header = '' and a.active
                  and (questions_tried_at is null or questions_tried_at < _now - interval '6 hours'));
    end if;

    return exists (select from helpdesk.deliveries where status = 'queued' and next_try_at <= _now)
        or exists (select from helpdesk.whatsapp_receipts r join helpdesk.deliveries d using (provider_id)
                   where d.channel = 'whatsapp' and d.status not in (r.status, 'delivered'))
        or exists (select from helpdesk.conversations where with_staff_until <= _now)
        or exists (select from helpdesk.escalations e
                   where closed_at is null and helpdesk.unanswered_since(e) > coalesce(reminded_at, '-infinity')
                     and (returned or helpdesk.unanswered_since(e)
                          <= _now - (own.setup #>> '{limits, remind_after_minutes}')::float8 * interval '1 minute'))
        or exists (select from helpdesk.whatsapp_outbox o join helpdesk.whatsapp_chats chat on chat.id = chat_id
                   where (status = 'queued' and coalesce(taken_until <= _now, true)
                          or status = 'held' and wrote_at > greatest(queued_at, _now - interval '24 hours'))
                     and (rested or pressing or queued_at > _now - interval '1 hour'))
        or rested and (
            own.result -> 'deleted' > '0' or own.result -> 'phrasings_grouped' > '0'  -- There may be more.
            or exists (select from helpdesk.conversations where deletes_at > own.began_at and deletes_at <= _now)
            -- Any use may have left a gap, reached the token ceiling, or met a failing model.
            or exists (select from helpdesk.messages where created_at > own.began_at and answered is not null)
            or exists (select from helpdesk.feedback where created_at > own.began_at and not helpful)
            or exists (select from helpdesk.cron_runs where name <> _name and began_at > own.ran_at)
        ) is true;
end
$$;

-- What a scheduler asks. A "no" is recorded, so that an idle function is not taken for a dead one.
-- Each start of a function uses up some of a free plan's processor time, hence the rest of about an hour.
create or replace function helpdesk.cron_is_due(
    _name text, _now timestamptz default now(), _rest interval default '57 minutes'
) returns boolean language plpgsql as $$
begin
    if helpdesk.has_work(_name, _now, _rest) then
        return true;
    end if;
    update helpdesk.cron_runs set idle_at = _now where name = _name;
    return false;
end
$$;
