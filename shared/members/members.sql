-- Which articles somebody may read. `in_scope` takes the result.
create or replace function helpdesk.audience(_guest boolean) returns text language sql immutable as $$
    select case when _guest then 'guests' else 'members' end
$$;

-- A member's details, with the plan and audience that they have today. Both are decided here and only read elsewhere.
create or replace function helpdesk.membership(_id uuid, _today date) returns jsonb language plpgsql stable as $$
begin
    return (
        select jsonb_build_object(
            'id', m.id, 'guest', m.guest, 'points', m.points,
            'name', d.name, 'email', coalesce(d.email, m.email), 'region', d.region,
            'paid', paid, 'plan', case when m.guest then 'guest' when paid then 'paid' else 'free' end,
            'audience', helpdesk.audience(m.guest))
        from helpdesk.members m
        left join helpdesk.member_directory d on d.id = _id and not m.guest,
        lateral (select coalesce(d.plan = 'paid' and coalesce(d.paid_until >= _today, true), false) as paid) today
        where m.id = _id
        -- A host's tables may hold a row for each membership, lapsed ones too.
        order by d.plan = 'paid' desc nulls last, d.paid_until desc nulls first
        limit 1
    );
end $$;

-- Returns the member for a valid token, creating them on first sight. Their role is given only when this token
-- proves the role's mailbox: an account can also have a password that somebody else chose.
create or replace function helpdesk.admit(
    _id uuid, _email text, _email_proven boolean, _guest boolean, _today date, _now timestamptz
) returns jsonb language plpgsql as $$
begin
    if not exists (select from helpdesk.members where id = _id and (signed_in_as = _email or _email is null)) then
        insert into helpdesk.members as m (id, email, signed_in_as, guest, created_at)
        values (_id, _email, _email, _guest, _now)
        on conflict (id) do update
        set signed_in_as = coalesce(_email, m.signed_in_as),
            email = case when m.email is null or lower(m.email) = lower(m.signed_in_as)
                         then coalesce(_email, m.email) else m.email end,
            readdressed = m.readdressed and lower(m.email) is distinct from lower(_email);
        -- Plans go by address, so this account has the plan even before `join_accounts` may run.
        perform helpdesk.keep_longer_plan(_id, own) from helpdesk.members own
        where made_here and not awaited and not readdressed and lower(coalesce(signed_in_as, email)) = lower(_email);
    end if;
    perform helpdesk.take_listing(_id, _email);
    if _email_proven then
        perform helpdesk.take_role(_id, _email);
        perform helpdesk.join_accounts(_id, _email);
    end if;

    return (
        select listed || jsonb_build_object(
            'role', case when s.by_account or _email_proven and lower(s.email) = lower(_email) then s.role end,
            'name', coalesce(listed->>'name', s.name),
            'region', case when m.guest then m.region else listed->>'region' end)
        from helpdesk.membership(_id, _today) listed, helpdesk.members m
        left join helpdesk.staff s on s.member_id = m.id
        where m.id = _id
    );
end $$;

create or replace function helpdesk.keep_longer_plan(_id uuid, _other helpdesk.members) returns void language sql as $$
    update helpdesk.members set plan = _other.plan, paid_until = _other.paid_until
    where id = _id and (plan = 'free' or _other.plan = 'paid'
                        and coalesce(_other.paid_until, 'infinity') > coalesce(paid_until, 'infinity'))
$$;

-- Moves to an account the name, plan and role that staff listed under its address. The longer plan is kept.
-- Conversations stay with the account that had them, since the address may be somebody else's.
create or replace function helpdesk.take_listing(_id uuid, _email text) returns void language plpgsql as $$
declare
    listed helpdesk.members;
begin
    for listed in
        select * from helpdesk.members
        where (awaited or readdressed) and lower(email) = lower(_email) and id <> _id for update
    loop
        update helpdesk.members
        set email = _email, readdressed = false, points = points + listed.points,
            name = coalesce(listed.name, name), region = coalesce(listed.region, region),
            imported = coalesce(listed.imported, imported), whatsapp = coalesce(listed.whatsapp, whatsapp)
        where id = _id;
        perform helpdesk.keep_longer_plan(_id, listed);
        update helpdesk.members set whatsapp = null where id = listed.id;
        if listed.awaited then
            -- They may have written on WhatsApp before they ever signed in.
            perform helpdesk.move_conversations(listed.id, _id);
        end if;
        if not listed.awaited then
            update helpdesk.members
            set email = signed_in_as, readdressed = false, plan = 'free', paid_until = null, points = 0, imported = null
            where id = listed.id;
        elsif exists (select from helpdesk.staff where member_id = _id) then
            -- An account holds one role, so a second one waits here for `take_role`.
            update helpdesk.members set name = null, plan = 'free', paid_until = null, region = null, imported = null
            where id = listed.id;
            delete from helpdesk.members m
            where id = listed.id and not exists (select from helpdesk.staff where member_id = m.id);
        else
            update helpdesk.staff set member_id = _id where member_id = listed.id;
            delete from helpdesk.members where id = listed.id;
        end if;
    end loop;
end $$;

-- Moves a staff role, with its escalations and alerts, to the account that has just verified the role's address.
create or replace function helpdesk.take_role(_id uuid, _email text) returns void language plpgsql as $$
declare
    holder helpdesk.staff;
    other helpdesk.staff;
begin
    select * into holder from helpdesk.staff
    where lower(email) = lower(_email) and not by_account order by member_id = _id desc limit 1;
    if not found or holder.member_id = _id and not holder.awaited then
        return;
    end if;
    select * into other from helpdesk.staff where member_id = _id and _id <> holder.member_id for update;
    if other.by_account then
        return;
    elsif found then
        -- The role of the account's former address goes back to waiting for that mailbox.
        with waiting as (
            insert into helpdesk.members (email, awaited) values (other.email, true)
            on conflict (lower(email)) where awaited do update set awaited = true returning id
        )
        update helpdesk.staff set member_id = (select id from waiting), awaited = true
        where member_id = _id and email = other.email and lower(email) <> lower(_email);
    end if;
    update helpdesk.staff set member_id = _id, awaited = false
    where member_id = holder.member_id and lower(email) = lower(_email);
    delete from helpdesk.members where id = holder.member_id and awaited;
end $$;

-- Not looked up in the directory: a member may be able to type anybody's address into a host table.
create or replace function helpdesk.member_at(_email text) returns uuid language sql stable as $$
    select coalesce(
        (select member_id from helpdesk.staff where lower(email) = lower(_email) limit 1),
        (select id from helpdesk.members where lower(email) = lower(_email) order by awaited desc, created_at desc limit 1)
    )
$$;

-- Gives a member another address. Their role leaves the old mailbox at once, and their plan when somebody
-- signs in with the new one.
create or replace function helpdesk.readdress(_id uuid, _email text) returns void language sql as $$
    update helpdesk.members
    set email = _email, signed_in_as = case when not awaited then coalesce(signed_in_as, email) end,
        readdressed = not awaited and coalesce(lower(coalesce(signed_in_as, email)) <> lower(_email), false)
    where id = _id and lower(email) is distinct from lower(_email);
    update helpdesk.staff
    set email = _email, by_account = by_account and email is null, awaited = awaited or email is not null
    where member_id = _id and lower(email) is distinct from lower(_email) and _email is not null;
$$;

-- Sets the fields that the entry has, and no others. Somebody new with no id is `awaited` until they sign in.
-- A role given with an account's id belongs to that account. Any other goes to whoever verifies the address.
create or replace function helpdesk.save_member(_entry jsonb) returns uuid language plpgsql as $$
declare
    _email text := _entry->>'email';
    _id uuid := coalesce((_entry->>'id')::uuid, helpdesk.member_at(_email));
    by_id boolean := _entry->>'id' is not null;
    member helpdesk.members;
begin
    insert into helpdesk.members as m (id, email, awaited)
    values (coalesce(_id, gen_random_uuid()), _email, _id is null)
    on conflict (id) do update set awaited = m.awaited returning * into member;
    if by_id and _entry ? 'email' and lower(member.email) is distinct from lower(_email) then
        perform helpdesk.readdress(member.id, _email);
    end if;
    if by_id and not member.awaited then
        -- The same person may have been listed by address before their id was known.
        perform helpdesk.take_listing(member.id, _email);
    end if;
    select * into member from helpdesk.members where id = member.id;
    member := jsonb_populate_record(member, _entry - 'id');
    update helpdesk.members
    set (name, plan, paid_until, region, imported, whatsapp)
      = (member.name, member.plan, member.paid_until, member.region, member.imported, member.whatsapp)
    where id = member.id;

    delete from helpdesk.staff where member_id = member.id and _entry->'role' = 'null';
    if _entry->>'role' is not null then
        by_id := by_id and not member.awaited;
        insert into helpdesk.staff as s (member_id, role, name, email, by_account, awaited)
        values (member.id, _entry->>'role', member.name, member.email, by_id, not by_id)
        on conflict (member_id) do update
        set role = excluded.role, email = coalesce(_email, s.email), by_account = s.by_account or by_id,
            awaited = not (s.by_account or by_id) and (s.awaited or coalesce(lower(_email) <> lower(s.email), false));
    end if;
    update helpdesk.staff
    set name = coalesce(_entry->>'name', name),
        whatsapp = case when _entry ? 'whatsapp' then _entry->>'whatsapp' else whatsapp end
    where member_id = member.id;
    return member.id;
end $$;
