-- When a WhatsApp delivery fails or must be retried, its standby e-mail is queued in the same transaction.
create or replace function helpdesk.fall_back_to_email() returns trigger language plpgsql as $$
begin
    update helpdesk.deliveries set status = 'queued'
    where alert_id = new.alert_id and staff_id = new.staff_id and status = 'standby';
    return null;
end $$;
create or replace trigger fall_back_to_email after update of status on helpdesk.deliveries for each row
when (new.channel = 'whatsapp' and new.status in ('queued', 'failed', 'not_set_up'))
execute function helpdesk.fall_back_to_email();

-- Creates an alert's deliveries, for `_staff` or else for all staff. Pressing alerts use both channels at once.
create or replace function helpdesk.address_alert(_alert uuid, _staff uuid) returns void language sql as $$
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
create or replace function helpdesk.alert_staff(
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
    -- Anybody can become a new guest, so guests share a limit as well. Their requests still wait in the inbox.
    if _kind in ('escalation', 'reminder') and (select guest from helpdesk.members where id = _member)
       and helpdesk.guest_alerts_are_spent(_kind, _due) then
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

-- Whether an alert was sent or may still be. Only such alerts count towards the throttles.
create or replace function helpdesk.alert_is_live(a helpdesk.alerts) returns boolean language sql stable as $$
    select exists (
        select from helpdesk.deliveries d
        where d.alert_id = a.id
          and (d.status in ('accepted', 'delivered') or d.status = 'queued' and a.conversation_id is not null))
$$;

create or replace function helpdesk.guest_alerts_are_spent(_kind text, _now timestamptz) returns boolean
language sql stable as $$
    select count(*) >= 6 from helpdesk.alerts a join helpdesk.members m on m.id = a.member_id
    where m.guest and a.kind = _kind and helpdesk.alert_is_live(a) and a.due_at > _now - interval '1 hour'
$$;

-- The urgent alerts about a member that are recent enough to stand for a further urgent message.
create or replace function helpdesk.recent_urgent_alerts(_member uuid, _now timestamptz) returns setof helpdesk.alerts
language sql stable as $$
    select * from helpdesk.alerts where member_id = _member and kind = 'urgent' and due_at > _now - interval '10 minutes'
$$;

-- Marks the conversation as urgent and queues an alert. Returns null when a throttle holds the alert back.
create or replace function helpdesk.alert_of_urgent(message helpdesk.messages) returns uuid language plpgsql as $$
declare
    member helpdesk.members;
begin
    update helpdesk.conversations set urgent_at = message.created_at where id = message.conversation_id;
    update helpdesk.escalations set priority = 1
    where conversation_id = message.conversation_id and closed_at is null;
    select m.* into member from helpdesk.members m join helpdesk.conversations c on c.member_id = m.id
    where c.id = message.conversation_id;

    if exists (select from helpdesk.recent_urgent_alerts(member.id, message.created_at) a where helpdesk.alert_is_live(a))
    or member.guest and helpdesk.guest_alerts_are_spent('urgent', message.created_at) then
        return null;
    end if;
    return helpdesk.alert_staff('urgent', message.conversation_id, message.id, message.created_at);
end $$;

-- One alert covers all that the member writes until staff reply. The next waits out a quarter of an hour,
-- and is not sent if staff have replied again by then.
create or replace function helpdesk.alert_of_writing(message helpdesk.messages) returns uuid language sql as $$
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

-- Queues a message's alert in the same transaction, so that a crash cannot save the message and lose the alert.
create or replace function helpdesk.watch_message() returns trigger language plpgsql as $$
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
create or replace trigger watch_message after insert or update of classification, kind on helpdesk.messages
for each row when (new.role = 'user' and (new.classification = 'urgent' or new.kind = 'to_staff'))
execute function helpdesk.watch_message();

-- A guest's address is unproven, and may be a stranger's. So it is sent nothing but what staff write, and that
-- for at most three conversations a week.
create or replace function helpdesk.guest_address(c helpdesk.conversations, _now timestamptz) returns text
language sql stable as $$
    select c.reply_address from helpdesk.deliveries d join helpdesk.alerts a on a.id = d.alert_id
    where d.staff_id is null and lower(d.address) = lower(c.reply_address) and d.status <> 'cancelled'
      and a.conversation_id <> c.id and a.due_at > _now - interval '7 days'
    having count(distinct a.conversation_id) < 3
$$;

-- An alert outlives its conversation, but the address that a guest left there must not.
create or replace function helpdesk.forget_reply_address() returns trigger language plpgsql as $$
begin
    delete from helpdesk.alerts where conversation_id = old.id and kind = 'unread_reply';
    return old;
end $$;
create or replace trigger forget_reply_address before delete on helpdesk.conversations
for each row when (old.reply_address is not null) execute function helpdesk.forget_reply_address();

-- The member gets an e-mail about a staff reply unless they read it in time. One covers all that are unread.
-- A guest cannot sign in from an e-mail, so they get each reply in one of its own.
create or replace function helpdesk.watch_reply() returns trigger language plpgsql as $$
begin
    with member as (
        select m.id,
               case when m.guest then helpdesk.guest_address(c, new.created_at) else
                   coalesce((select email from helpdesk.member_directory where id = m.id limit 1), m.email) end as email
        from helpdesk.conversations c join helpdesk.members m on m.id = c.member_id
        where c.id = new.conversation_id and not exists (
            select from helpdesk.alerts a join helpdesk.messages earlier on earlier.id = a.message_id
            where a.conversation_id = c.id and a.kind = 'unread_reply' and earlier.position > c.read_through
              and not m.guest and helpdesk.alert_is_live(a))
    ), alert as (
        insert into helpdesk.alerts (kind, member_id, conversation_id, message_id, due_at)
        select 'unread_reply', id, new.conversation_id, new.id, new.created_at + interval '10 minutes'
        from member where email is not null returning id, due_at
    )
    insert into helpdesk.deliveries (alert_id, channel, address, status, next_try_at)
    select alert.id, 'email', member.email, 'queued', alert.due_at from alert, member;
    return null;
end $$;
create or replace trigger watch_reply after insert on helpdesk.messages
for each row when (new.role = 'staff') execute function helpdesk.watch_reply();
