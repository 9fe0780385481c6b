-- What the turn has earned, for a retry that gets its reply again.
create or replace function helpdesk.load_points(_context jsonb) returns jsonb language plpgsql stable as $$
begin
    if _context->>'turn_id' is null then
        return null;
    end if;
    return (select jsonb_build_object('earned', points) from helpdesk.turns where id = (_context->>'turn_id')::uuid);
end $$;

-- Awards the points, unless the member has earned some for the same message before.
create or replace function helpdesk.save_points(_turn helpdesk.turns, _points jsonb) returns jsonb language plpgsql as $$
begin
    if _points::integer > 0 and not exists (
        select from helpdesk.turns where member_id = _turn.member_id and digest = _turn.digest and points > 0
    ) then
        update helpdesk.members set points = points + _points::integer where id = _turn.member_id;
        update helpdesk.turns set points = _points::integer where id = _turn.id returning * into _turn;
    end if;
    return jsonb_build_object('earned', _turn.points);
end $$;
