-- Keeps the passage that a reply gave for a choice. "None of these" takes back those chosen before it.
create or replace function helpdesk.record_choice(_reply helpdesk.messages, _question uuid, _quotation jsonb)
returns void language sql as $$
    delete from helpdesk.taken_choices where question_id = _question and _reply.choice = 'none';
    insert into helpdesk.taken_choices (reply_id, question_id, article_id, language, passage, passage_ids, taken_at)
    select _reply.id, _question, source->>'id', source->>'language', source->>'passage', passage_ids, _reply.created_at
    from jsonb_to_record(_quotation) as quotation (source jsonb, passage_ids bigint[])
    where _quotation is not null;
$$;

-- The taken choices that the member did not go on to mark as unhelpful.
create or replace function helpdesk.helpful_choices() returns setof helpdesk.taken_choices language sql stable as $$
    select * from helpdesk.taken_choices taken
    where not exists (select from helpdesk.feedback where message_id = taken.reply_id and not helpful)
$$;
