-- The member whom a chat speaks for. A number that is listed for several is nobody's until one of them links it.
create or replace function helpdesk.whatsapp_owner(chat helpdesk.whatsapp_chats) returns uuid language sql stable as $$
    select coalesce(
        (select id from helpdesk.members
         where id = chat.member_id and chat.linked and (chat.number is null or whatsapp = chat.number)),
        (select (array_agg(id))[1] from helpdesk.members where whatsapp = chat.number and not guest having count(*) = 1),
        (select id from helpdesk.members where id = chat.member_id and guest))
$$;

-- For when a guest, or somebody who was only listed, turns out to have an account. The ledger stays.
create or replace function helpdesk.move_conversations(_from uuid, _to uuid) returns void language sql as $$
    update helpdesk.conversations set member_id = _to where member_id = _from;
    update helpdesk.deleted_conversations set member_id = _to where member_id = _from;
    update helpdesk.gap_questions set member_id = _to where member_id = _from;
    update helpdesk.alerts set member_id = _to where member_id = _from;
    update helpdesk.whatsapp_chats set member_id = _to where member_id = _from;
$$;

-- The chat of whoever wrote, with the owner that it has now. A valid code first links it to its member.
create or replace function helpdesk.whatsapp_chat(_number text, _user text, _code text, _wrote timestamptz, _now timestamptz)
returns helpdesk.whatsapp_chats language plpgsql as $$
declare
    chat helpdesk.whatsapp_chats;
    former uuid;
    owner uuid;
begin
    perform pg_advisory_xact_lock(hashtextextended('helpdesk.whatsapp ' || coalesce(_number, _user), 0));
    select * into chat from helpdesk.whatsapp_chats
    where user_id = _user or number = _number and (user_id is null or _user is null)
    order by user_id = _user desc nulls last limit 1;
    -- The number has passed to another WhatsApp account, which must not get the replies to the earlier one.
    update helpdesk.whatsapp_chats set number = null, linked = false where number = _number and id is distinct from chat.id;
    former := chat.member_id;
    chat.number := coalesce(_number, chat.number);

    update helpdesk.members set whatsapp = coalesce(chat.number, whatsapp), whatsapp_code = null
    where whatsapp_code = _code and whatsapp_code_until > _now returning id into owner;
    if owner is not null then
        update helpdesk.whatsapp_chats set linked = false where member_id = owner;
    end if;
    chat.linked := owner is not null or coalesce(chat.linked and helpdesk.whatsapp_owner(chat) = former, false);
    owner := coalesce(owner, helpdesk.whatsapp_owner(chat));
    if owner is null then
        insert into helpdesk.members (guest, created_at) values (true, _now) returning id into owner;
    elsif owner <> former and (select guest from helpdesk.members where id = former) then
        perform helpdesk.move_conversations(former, owner);
    end if;

    insert into helpdesk.whatsapp_chats as old (id, member_id, number, user_id, linked, wrote_at)
    values (coalesce(chat.id, gen_random_uuid()), owner, chat.number, coalesce(_user, chat.user_id), chat.linked, _wrote)
    on conflict (id) do update
    set (member_id, number, user_id, linked, wrote_at)
      = (owner, excluded.number, excluded.user_id, excluded.linked, greatest(old.wrote_at, _wrote))
    returning * into chat;
    return chat;
end $$;

-- Queues a staff reply, or the notice that a request was closed, in the transaction that saves it.
create or replace function helpdesk.queue_for_whatsapp() returns trigger language plpgsql as $$
begin
    insert into helpdesk.whatsapp_outbox (chat_id, key, conversation_id, message_id, queued_at)
    select whatsapp_chat_id, new.id, id, new.id, new.created_at from helpdesk.conversations c
    where id = new.conversation_id and whatsapp_chat_id is not null and (new.role = 'staff' or not exists (
        select from helpdesk.escalations where conversation_id = c.id and closed_at is null));
    return null;
end $$;
create or replace trigger queue_for_whatsapp after insert on helpdesk.messages
for each row when (new.role in ('staff', 'system')) execute function helpdesk.queue_for_whatsapp();

-- The number that an admin gives for somebody's alerts is also the one that they ask from.
create or replace function helpdesk.list_staff_number() returns trigger language plpgsql as $$
begin
    update helpdesk.members set whatsapp = new.whatsapp
    where id = new.member_id and new.whatsapp is distinct from old.whatsapp
      and (new.whatsapp is not null or whatsapp = old.whatsapp);
    return null;
end $$;
create or replace trigger list_staff_number after insert or update of whatsapp on helpdesk.staff
for each row execute function helpdesk.list_staff_number();
