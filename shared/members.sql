-- The bearer of a valid token, made a member on first sight.
create or replace function helpdesk.admit(
    _id uuid, _email text, _email_proven boolean, _guest boolean, _today date, _now timestamptz
) returns jsonb language plpgsql as $$
declare
    listed helpdesk.members;
begin
    -- A role is handed only to somebody who signed in through the mailbox itself.
    select * into listed from helpdesk.members m
    where m.awaited and lower(m.email) = lower(_email)
      and (_email_proven or not exists (select from helpdesk.staff where member_id = m.id))
    for update;

    if not exists (select from helpdesk.members where id = _id and (email is not null or _email is null)) then
        insert into helpdesk.members as m (id, email, guest, created_at) values (_id, _email, _guest, _now)
        on conflict (id) do update set email = coalesce(m.email, excluded.email);
    end if;

    if listed.id is not null then
        update helpdesk.members
        set name = listed.name, plan = listed.plan, paid_until = listed.paid_until, region = listed.region
        where id = _id;
        update helpdesk.staff set member_id = _id
        where member_id = listed.id and not exists (select from helpdesk.staff where member_id = _id);
        delete from helpdesk.members where id = listed.id;
    end if;

    return (
        select jsonb_build_object(
            'id', m.id, 'guest', m.guest, 'points', m.points, 'role', s.role,
            'name', coalesce(d.name, s.name), 'email', coalesce(d.email, m.email),
            'region', case when m.guest then m.region else d.region end,
            'paid', coalesce(d.plan = 'paid' and coalesce(d.paid_until >= _today, true), false)
        ) as member
        from helpdesk.members m
        left join helpdesk.member_directory d on d.id = _id and not m.guest
        left join helpdesk.staff s on s.member_id = m.id
        where m.id = _id
        -- A host's tables may hold a row for each membership, lapsed ones too.
        order by d.plan = 'paid' desc nulls last, d.paid_until desc nulls first
        limit 1
    );
end $$;

-- Not looked up in the directory: a member may be able to type anybody's address into a host table.
create or replace function helpdesk.member_at(_email text) returns uuid language sql stable as $$
    select id from helpdesk.members where lower(email) = lower(_email) order by awaited desc, created_at desc limit 1
$$;

-- Sets the fields that the entry has, and no others. Somebody new with no id is awaited under their address.
create or replace function helpdesk.save_member(_entry jsonb) returns uuid language plpgsql as $$
declare
    _id uuid := coalesce((_entry->>'id')::uuid, helpdesk.member_at(_entry->>'email'));
    member helpdesk.members;
begin
    _entry := _entry - 'id';
    insert into helpdesk.members as m (id, email, awaited)
    values (coalesce(_id, gen_random_uuid()), _entry->>'email', _id is null)
    on conflict (id) do update set awaited = m.awaited returning * into member;
    member := jsonb_populate_record(member, _entry);
    update helpdesk.members
    set (name, email, plan, paid_until, region) = (member.name, member.email, member.plan, member.paid_until, member.region)
    where id = member.id;

    delete from helpdesk.staff where member_id = member.id and _entry->'role' = 'null';
    if _entry->>'role' is not null then
        insert into helpdesk.staff (member_id, role, name, email) values (member.id, _entry->>'role', member.name, member.email)
        on conflict (member_id) do update set role = excluded.role;
    end if;
    update helpdesk.staff
    set name = coalesce(_entry->>'name', name), email = coalesce(_entry->>'email', email),
        whatsapp = case when _entry ? 'whatsapp' then _entry->>'whatsapp' else whatsapp end
    where member_id = member.id;
    return member.id;
end $$;
