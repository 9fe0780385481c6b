-- What a turn needs to know of photos and a letter, or null when there is nothing. It is part of the turn's
-- first round trip. `expects` lists the short messages that are for the model here, rather than small talk.
create or replace function helpdesk.attachments(_conversation uuid) returns jsonb language plpgsql stable as $$
declare
    photos integer := (select count(*) from helpdesk.photos where conversation_id = _conversation);
    draft helpdesk.letters;
    offered boolean := exists (
        select from helpdesk.letter_offers where conversation_id = _conversation and question_id = (
            select question_id from helpdesk.messages where conversation_id = _conversation and role <> 'user'
            order by position desc limit 1
        )
    );
begin
    select * into draft from helpdesk.letters where conversation_id = _conversation;
    if not (found or offered) then
        return case when photos > 0 then jsonb_build_object('photos', photos) end;
    end if;
    return jsonb_build_object(
        'photos', photos, 'offered', offered, 'letter', draft.letter, 'edited', coalesce(draft.edited, '{}'),
        'expects', array_remove(array[case when offered then 'yes' end, case when found then 'letter' end], null),
        'said', array(
            select content from (
                select content, position from helpdesk.messages
                where conversation_id = _conversation and role = 'user' order by position desc limit 40
            ) latest order by position
        )
    );
end $$;

-- The feature's `sql_load`.
create or replace function helpdesk.load_attachments(_context jsonb) returns jsonb language plpgsql stable as $$
begin
    return helpdesk.attachments((_context->>'conversation_id')::uuid) || '{"personal": true}';
end $$;
