create or replace function helpdesk.touch_conversation() returns trigger language plpgsql as $$
begin
    update helpdesk.conversations
    set updated_at = greatest(updated_at, new.created_at), message_count = message_count + 1, deletes_at = null
    where id = new.conversation_id;
    return null;
end $$;
create or replace trigger touch_conversation after insert on helpdesk.messages
for each row execute function helpdesk.touch_conversation();

-- Whatever changes a conversation's messages or escalations calls this first. It locks in the order in which
-- a delete cascades, so that the two cannot deadlock. Says whether there is such a conversation.
create or replace function helpdesk.lock_conversation(_id uuid, _actor uuid default null) returns boolean language plpgsql as $$
begin
    perform from helpdesk.members
    where id in (_actor, (select member_id from helpdesk.conversations where id = _id)) for key share;
    perform from helpdesk.conversations where id = _id for no key update;
    return found;
end $$;

-- Whether a message belongs in the model's history. Small talk, commands and notices tell it nothing.
create or replace function helpdesk.has_substance(m helpdesk.messages) returns boolean language sql immutable as $$
    select m.kind in ('question', 'to_staff') or m.answered is not null or m.role = 'staff'
$$;

-- The turns that the model is shown: all that the summary does not cover, and always the last few.
create or replace function helpdesk.history(_conversation helpdesk.conversations, _before bigint) returns jsonb
language plpgsql stable as $$
begin
    return (
        select coalesce(jsonb_agg(jsonb_build_object(
            'role', role, 'content', content, 'answered', answered, 'suggestions', suggestions,
            'chosen_for', (
                select question.content from helpdesk.taken_choices taken
                join helpdesk.messages question on question.id = taken.question_id where taken.reply_id = recent.id
            )
        ) order by position), '[]')
        from (
            select *, row_number() over (order by position desc) as age from helpdesk.messages m
            where conversation_id = _conversation.id and position < _before and helpdesk.has_substance(m)
            order by position desc limit 30
        ) recent
        where position > _conversation.summary_through or age <= 6
    );
end $$;
