-- Opens a session for somebody who has just proven a mailbox. A host app's account with that address is theirs.
-- The address is never looked up in the directory, where a member may be able to type anybody's.
create or replace function helpdesk.open_session(_email text, _until timestamptz, _today date, _now timestamptz)
returns jsonb language plpgsql as $$
declare
    _id uuid;
    session uuid;
    member jsonb;
begin
    perform pg_advisory_xact_lock(hashtextextended('helpdesk.mailbox ' || _email, 0));
    select id into _id from helpdesk.members
    where lower(coalesce(signed_in_as, email)) = _email and not awaited and not guest
    order by made_here, signed_in_as is null, created_at desc limit 1;
    if not found then
        insert into helpdesk.members (email, signed_in_as, made_here, created_at)
        values (_email, _email, true, _now) returning id into _id;
    end if;
    member := helpdesk.admit(_id, _email, true, false, _today, _now);
    insert into helpdesk.sessions (member_id, email, expires_at) values (_id, _email, _until) returning id into session;
    return jsonb_build_object('session', session, 'member', member);
end $$;

-- As `admit`, for a session of the desk's own. Null once it has ended, or its account has another address.
create or replace function helpdesk.admit_session(_session uuid, _today date, _now timestamptz)
returns jsonb language plpgsql as $$
declare
    member helpdesk.members;
begin
    select m.* into member from helpdesk.sessions s join helpdesk.members m on m.id = s.member_id
    where s.id = _session and s.expires_at > _now and lower(m.signed_in_as) = s.email
    -- An erasure under way must not be undone by `admit`, which makes a member who is missing.
    for key share of m;
    return case when found then helpdesk.admit(member.id, member.signed_in_as, true, false, _today, _now) end;
end $$;

-- Somebody who signed in here first, and through a host app later, has two accounts. Once the mailbox is proven
-- again, all that the first holds moves to the host's, whose id the host's tables know.
create or replace function helpdesk.join_accounts(_id uuid, _email text) returns void language plpgsql as $$
declare
    own helpdesk.members;
    link record;
    place tid;
begin
    for own in
        select * from helpdesk.members
        where made_here and not awaited and lower(coalesce(signed_in_as, email)) = lower(_email) and id <> _id for update
    loop
        for link in
            select conrelid::regclass as relation, attname as name
            from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1]
            where contype = 'f' and confrelid = 'helpdesk.members'::regclass
        loop
            for place in execute format('select ctid from %s where %I = $1', link.relation, link.name) using own.id loop
                begin
                    execute format('update %s set %I = $1 where ctid = $2', link.relation, link.name) using _id, place;
                exception when unique_violation then
                    null;  -- The host's account has that row already.
                end;
            end loop;
        end loop;
        update helpdesk.members
        set points = points + own.points, name = coalesce(name, own.name), region = coalesce(region, own.region),
            imported = coalesce(imported, own.imported), whatsapp = coalesce(whatsapp, own.whatsapp)
        where id = _id;
        perform helpdesk.keep_longer_plan(_id, own);
        if own.readdressed then
            perform helpdesk.readdress(_id, own.email);
        end if;
        delete from helpdesk.members where id = own.id;
    end loop;
end $$;
