create or replace function helpdesk.counted_turns(_day date, _now timestamptz) returns setof helpdesk.turns
language sql stable as $$
    select * from helpdesk.turns where day = _day and (finished or lease_until > _now)
$$;

create or replace function helpdesk.quota_used(_member uuid, _today date, _now timestamptz) returns bigint
language plpgsql stable as $$
begin
    return (select count(*) from helpdesk.counted_turns(_today, _now) where member_id = _member and allowance = 'quota');
end $$;

create or replace function helpdesk.spend_tokens(_day date, _tokens bigint) returns void language sql as $$
    insert into helpdesk.token_use as u select _day, _tokens where _tokens > 0
    on conflict (day) do update set tokens = u.tokens + excluded.tokens
$$;

-- Which allowance a question can draw on today: 'quota', 'urgent', or null when it must be refused.
create or replace function helpdesk.allowance(
    _member uuid, _limit integer, _urgent boolean, _address text, _limits jsonb, _today date, _now timestamptz
) returns text language plpgsql stable as $$
declare
    own record;
    guests record;
begin
    select count(*) filter (where allowance = 'quota') as quota, count(*) filter (where allowance = 'urgent') as urgent
    into own from helpdesk.counted_turns(_today, _now) where member_id = _member;
    -- A guest can start a new session at will, so these are counted by address and for all guests.
    select count(*) filter (where allowance = 'quota') as everybody,
           count(*) filter (where allowance = 'quota' and address = _address) as address,
           count(*) filter (where allowance = 'urgent' and address = _address) as urgent
    into guests from helpdesk.counted_turns(_today, _now) where _address is not null and address is not null;
    return case
        when own.quota < _limit and (_address is null or (
            guests.address < (_limits->>'address')::integer and guests.everybody < (_limits->>'guests')::integer
        )) then 'quota'
        when _urgent and greatest(own.urgent, guests.urgent) < (_limits->>'urgent')::integer then 'urgent'
    end;
end $$;
