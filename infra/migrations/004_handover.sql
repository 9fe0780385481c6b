alter table helpdesk.conversations
    -- The position of the last message that the member has been shown.
    add column read_through bigint not null default 0,
    -- When the member last wrote something urgent. Cleared once staff have dealt with it.
    add column urgent_at timestamptz;
create index on helpdesk.conversations (urgent_at) where urgent_at is not null;
create index on helpdesk.conversations (with_staff_until) where with_staff_until is not null;

create table helpdesk.escalations (
    id uuid primary key default gen_random_uuid(),
    conversation_id uuid not null references helpdesk.conversations on delete cascade,
    status text not null default 'pending' check (status in ('pending', 'acknowledged', 'resolved', 'dismissed')),
    -- 1 is high and 3 is low.
    priority smallint not null default 2 check (priority between 1 and 3),
    reason text,
    by_staff boolean not null default false,
    assigned_to uuid references helpdesk.staff on update cascade on delete set null,
    resolution_notes text,
    created_at timestamptz not null,
    reminded_at timestamptz,
    acknowledged_at timestamptz,
    first_reply_at timestamptz,
    closed_at timestamptz,
    check ((closed_at is null) = (status in ('pending', 'acknowledged')))
);
create unique index one_open_escalation on helpdesk.escalations (conversation_id) where closed_at is null;
create index on helpdesk.escalations (conversation_id, created_at);
create index on helpdesk.escalations (priority, created_at) where closed_at is null;
create index on helpdesk.escalations (closed_at desc nulls first, priority, created_at, id);
create index on helpdesk.escalations (created_at);
create index on helpdesk.escalations (assigned_to) where assigned_to is not null;

-- Who did what to an escalation, and when.
create table helpdesk.escalation_events (
    position bigint generated always as identity primary key,
    escalation_id uuid not null references helpdesk.escalations on delete cascade,
    action text not null,
    -- Null when the desk itself acted.
    actor_id uuid references helpdesk.members on delete set null,
    assignee_id uuid references helpdesk.members on delete set null,
    created_at timestamptz not null
);
create index on helpdesk.escalation_events (escalation_id);
create index on helpdesk.escalation_events (actor_id);
create index on helpdesk.escalation_events (assignee_id) where assignee_id is not null;

create table helpdesk.feedback (
    id uuid primary key default gen_random_uuid(),
    conversation_id uuid not null references helpdesk.conversations on delete cascade,
    -- Null for a correction to the conversation as a whole.
    message_id uuid unique references helpdesk.messages on delete cascade,
    helpful boolean,
    correction text,
    created_at timestamptz not null,
    reviewed_at timestamptz
);
create index on helpdesk.feedback (conversation_id);
create index on helpdesk.feedback (created_at, id);

-- Something to tell people. It points at a member's words and holds none, so it can outlive a deleted
-- conversation, and deleting one does not reset the throttles.
create table helpdesk.alerts (
    id uuid primary key default gen_random_uuid(),
    kind text not null check (
        kind in ('escalation', 'reminder', 'urgent', 'assigned', 'member_wrote', 'unread_reply', 'test', 'operator')),
    member_id uuid references helpdesk.members on delete cascade,
    conversation_id uuid references helpdesk.conversations on delete set null,
    escalation_id uuid references helpdesk.escalations on delete set null,
    message_id uuid references helpdesk.messages on delete set null,
    -- As it was then, since a retry has to be the same e-mail.
    priority smallint,
    -- For the operator.
    key text unique,
    subject text,
    body text,
    due_at timestamptz not null
);
create index on helpdesk.alerts (member_id, kind, due_at);
create index on helpdesk.alerts (conversation_id);
create index on helpdesk.alerts (escalation_id) where escalation_id is not null;
create index on helpdesk.alerts (message_id) where message_id is not null;
create index on helpdesk.alerts (due_at);

-- One alert, to one person, by one channel.
create table helpdesk.deliveries (
    id uuid primary key default gen_random_uuid(),
    alert_id uuid not null references helpdesk.alerts on delete cascade,
    -- Null for an e-mail to a member or the operator.
    staff_id uuid references helpdesk.staff on update cascade on delete cascade,
    channel text not null check (channel in ('whatsapp', 'email')),
    address text,
    -- `standby` is an e-mail that goes only if WhatsApp does not.
    status text not null check (
        status in ('queued', 'standby', 'accepted', 'delivered', 'failed', 'not_set_up', 'cancelled')),
    detail text,
    provider_id text,
    attempts smallint not null default 0,
    first_tried_at timestamptz,
    next_try_at timestamptz not null,
    unique (alert_id, staff_id, channel)
);
create index on helpdesk.deliveries (next_try_at) where status = 'queued';
create index on helpdesk.deliveries (provider_id) where channel = 'whatsapp';
create index on helpdesk.deliveries (staff_id);

-- What Gupshup said became of a message. Kept a while, since it may come before we have stored the id.
create table helpdesk.whatsapp_receipts (
    provider_id text primary key,
    status text not null check (status in ('delivered', 'failed')),
    detail text,
    created_at timestamptz not null
);

-- Whenever WhatsApp lets somebody down, by whatever path, their e-mail is released in the same transaction.
create function helpdesk.fall_back_to_email() returns trigger language plpgsql as $$
begin
    update helpdesk.deliveries set status = 'queued'
    where alert_id = new.alert_id and staff_id = new.staff_id and status = 'standby';
    return null;
end $$;
create trigger fall_back_to_email after update of status on helpdesk.deliveries for each row
when (new.channel = 'whatsapp' and new.status in ('queued', 'failed', 'not_set_up'))
execute function helpdesk.fall_back_to_email();

-- To one of the staff, or else to all of them. What cannot wait goes on both channels at once.
create function helpdesk.address_alert(_alert uuid, _staff uuid) returns void language sql as $$
    insert into helpdesk.deliveries (alert_id, staff_id, channel, address, status, next_try_at)
    select a.id, s.member_id, way.channel, way.address,
           case when way.channel = 'email' and s.whatsapp is not null
                 and (a.kind in ('assigned', 'member_wrote') or a.kind = 'escalation' and a.priority > 1)
                then 'standby' else 'queued' end,
           a.due_at
    from helpdesk.alerts a, helpdesk.staff s join helpdesk.members m on m.id = s.member_id,
         lateral (values ('whatsapp', s.whatsapp), ('email', coalesce(s.email, m.email))) as way (channel, address)
    where a.id = _alert and way.address is not null and s.member_id = coalesce(_staff, s.member_id)
$$;

-- Queue an alert about a conversation. Past a daily number for one member it returns null instead:
-- staff know of them by then, and the day's e-mail allowance must be left for others.
create function helpdesk.alert_staff(
    _kind text, _conversation uuid, _message uuid, _due timestamptz
) returns uuid language plpgsql as $$
declare
    _member uuid := (select member_id from helpdesk.conversations where id = _conversation);
    _daily integer := case _kind when 'member_wrote' then 20 else 6 end;
    escalation helpdesk.escalations;
    _alert uuid;
begin
    if (select count(*) from helpdesk.alerts a
        where a.member_id = _member and a.kind = _kind and a.due_at > _due - interval '1 day'
          and helpdesk.alert_is_live(a)) >= _daily then
        return null;
    end if;
    select * into escalation from helpdesk.escalations where conversation_id = _conversation and closed_at is null;
    insert into helpdesk.alerts (kind, member_id, conversation_id, escalation_id, message_id, priority, due_at)
    values (_kind, _member, _conversation, escalation.id, _message, escalation.priority, _due)
    returning id into _alert;
    perform helpdesk.address_alert(
        _alert, case when _kind in ('assigned', 'member_wrote') then escalation.assigned_to end);
    return _alert;
end $$;

-- Only an alert that went out, or still may, holds back the next one.
create function helpdesk.alert_is_live(a helpdesk.alerts) returns boolean language sql stable as $$
    select exists (
        select from helpdesk.deliveries d
        where d.alert_id = a.id
          and (d.status in ('accepted', 'delivered') or d.status = 'queued' and a.conversation_id is not null))
$$;

create function helpdesk.alert_of_urgent(message helpdesk.messages) returns uuid language plpgsql as $$
declare
    member helpdesk.members;
begin
    update helpdesk.conversations set urgent_at = message.created_at where id = message.conversation_id;
    update helpdesk.escalations set priority = 1
    where conversation_id = message.conversation_id and closed_at is null;
    select m.* into member from helpdesk.members m join helpdesk.conversations c on c.member_id = m.id
    where c.id = message.conversation_id;

    if exists (select from helpdesk.alerts a
               where a.member_id = member.id and a.kind = 'urgent' and helpdesk.alert_is_live(a)
                 and a.due_at > message.created_at - interval '10 minutes')
    -- Anybody can become a new guest, so guests share a limit as well.
    or member.guest and (select count(*) from helpdesk.alerts a join helpdesk.members m on m.id = a.member_id
                         where m.guest and a.kind = 'urgent' and helpdesk.alert_is_live(a)
                           and a.due_at > message.created_at - interval '1 hour') >= 6 then
        return null;
    end if;
    return helpdesk.alert_staff('urgent', message.conversation_id, message.id, message.created_at);
end $$;

-- One alert covers all that the member writes until staff reply. The next waits out a quarter of an hour,
-- and is not sent if staff have replied again by then.
create function helpdesk.alert_of_writing(message helpdesk.messages) returns uuid language sql as $$
    select helpdesk.alert_staff(
        'member_wrote', message.conversation_id, message.id,
        greatest(message.created_at, max(a.due_at) filter (where a.due_at <= message.created_at) + interval '15 minutes'))
    from helpdesk.alerts a
    join helpdesk.messages earlier on earlier.id = a.message_id
    join helpdesk.escalations e on e.id = a.escalation_id and e.closed_at is null
    where a.conversation_id = message.conversation_id and a.kind = 'member_wrote' and helpdesk.alert_is_live(a)
    having count(*) filter (
        where a.due_at > message.created_at - interval '15 minutes'
          and not exists (select from helpdesk.messages
                          where conversation_id = message.conversation_id and role = 'staff'
                            and position > earlier.position)) = 0
$$;

-- In the message's own transaction, so that a crash cannot save the one and lose the other.
create function helpdesk.watch_message() returns trigger language plpgsql as $$
declare
    _alert uuid;
begin
    if new.classification = 'urgent' and old.classification is distinct from 'urgent' then
        _alert := helpdesk.alert_of_urgent(new);
    end if;
    if _alert is null and new.kind = 'to_staff' and old.kind is distinct from 'to_staff' then
        perform helpdesk.alert_of_writing(new);
    end if;
    return null;
end $$;
create trigger watch_message after insert or update of classification, kind on helpdesk.messages
for each row when (new.role = 'user' and (new.classification = 'urgent' or new.kind = 'to_staff'))
execute function helpdesk.watch_message();

-- The member gets an e-mail about a staff reply unless they read it in time. One covers all that are unread.
create function helpdesk.watch_reply() returns trigger language plpgsql as $$
begin
    with member as (
        select m.id,
               coalesce((select email from helpdesk.member_directory where id = m.id limit 1), m.email) as email
        from helpdesk.conversations c join helpdesk.members m on m.id = c.member_id
        where c.id = new.conversation_id and not exists (
            select from helpdesk.alerts a join helpdesk.messages earlier on earlier.id = a.message_id
            where a.conversation_id = c.id and a.kind = 'unread_reply' and earlier.position > c.read_through
              and helpdesk.alert_is_live(a))
    ), alert as (
        insert into helpdesk.alerts (kind, member_id, conversation_id, message_id, due_at)
        select 'unread_reply', id, new.conversation_id, new.id, new.created_at + interval '10 minutes'
        from member where email is not null returning id, due_at
    )
    insert into helpdesk.deliveries (alert_id, channel, address, status, next_try_at)
    select alert.id, 'email', member.email, 'queued', alert.due_at from alert, member;
    return null;
end $$;
create trigger watch_reply after insert on helpdesk.messages
for each row when (new.role = 'staff') execute function helpdesk.watch_reply();
