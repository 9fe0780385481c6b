-- Whatever a member writes during an escalation waits for staff, from the first message that has no reply.
create or replace function helpdesk.start_waiting() returns trigger language plpgsql as $$
begin
    update helpdesk.escalations set waiting_since = new.created_at
    where conversation_id = new.conversation_id and closed_at is null and waiting_since is null;
    return null;
end $$;
create or replace trigger start_waiting after insert on helpdesk.messages
for each row when (new.role = 'user') execute function helpdesk.start_waiting();

-- However somebody leaves the staff, their open escalations go back to the queue, and the assistant answers
-- again. `escalations.lapse` then tells the member.
create or replace function helpdesk.return_escalations() returns trigger language plpgsql as $$
begin
    perform helpdesk.lock_conversation(conversation_id) from helpdesk.escalations
    where assigned_to = old.member_id and closed_at is null order by conversation_id;
    -- Somebody who is being erased has no row any more, and is not named.
    update helpdesk.escalations set former_assignee = (select id from helpdesk.members where id = old.member_id)
    where assigned_to = old.member_id;
    with queued as (
        update helpdesk.escalations
        set status = 'pending', returned = true, reminded_at = null, waiting_since = coalesce(waiting_since, now())
        where assigned_to = old.member_id and closed_at is null returning conversation_id, created_at)
    update helpdesk.conversations c set with_staff_until = queued.created_at
    from queued where c.id = queued.conversation_id and c.with_staff_until is not null;
    return old;
end $$;
create or replace trigger return_escalations before delete on helpdesk.staff
for each row execute function helpdesk.return_escalations();

-- Somebody who has left the staff is still named on what they did.
create or replace function helpdesk.staff_name(_id uuid) returns text language sql stable as $$
    select coalesce(s.name, m.name) from helpdesk.members m left join helpdesk.staff s on s.member_id = m.id
    where m.id = _id
$$;

-- Like `staff_name`, but falls back to the e-mail address, which only other staff may see.
create or replace function helpdesk.name_for_staff(_id uuid) returns text language sql stable as $$
    select coalesce(helpdesk.staff_name(_id), email) from helpdesk.members where id = _id
$$;

-- When the wait for a reminder began. It restarts when staff take over, or the member asks again.
create or replace function helpdesk.unanswered_since(e helpdesk.escalations) returns timestamptz
language sql immutable as $$
    select case when e.waiting_since is not null then greatest(e.waiting_since, e.renewed_at) end
$$;

-- Whether staff acknowledged an escalation and then left the member waiting. The member may then ask again.
create or replace function helpdesk.has_stalled(e helpdesk.escalations, _now timestamptz, _patience interval)
returns boolean language sql stable as $$
    select e.status = 'acknowledged' and (
        coalesce(helpdesk.unanswered_since(e) <= _now - _patience, false)
        or not exists (select from helpdesk.conversations where id = e.conversation_id and with_staff_until > _now))
$$;
