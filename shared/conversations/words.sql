-- Keeps the words that staff search in step with a conversation's title and messages.
-- The limits on length keep a tsvector under its megabyte, past which saving the message would fail.
create or replace function helpdesk.add_words(_conversation uuid, _text text) returns void language plpgsql as $$
begin
    insert into helpdesk.conversation_words as kept
    values (_conversation, array_to_tsvector(helpdesk.plain_words(left(_text, 50000))))
    on conflict (conversation_id) do update set words = kept.words || excluded.words
    where length(kept.words || excluded.words) > length(kept.words) and octet_length(kept.words::text) < 700000;
end $$;

create or replace function helpdesk.index_message() returns trigger language plpgsql as $$
begin
    if tg_op = 'INSERT' then
        perform helpdesk.add_words(new.conversation_id, new.content);
    elsif exists (select from helpdesk.conversations where id = old.conversation_id) then
        delete from helpdesk.conversation_words where conversation_id = old.conversation_id;
        perform helpdesk.add_words(old.conversation_id, said) from (
            select title from helpdesk.conversations where id = old.conversation_id and title is not null
            union all
            select content from helpdesk.messages where conversation_id = old.conversation_id and role <> 'system'
        ) remaining (said);
    end if;
    return null;
end $$;
create or replace trigger words_added after insert on helpdesk.messages
for each row when (new.role <> 'system') execute function helpdesk.index_message();
create or replace trigger words_changed after delete or update of content on helpdesk.messages
for each row execute function helpdesk.index_message();

create or replace function helpdesk.index_title() returns trigger language plpgsql as $$
begin
    perform helpdesk.add_words(new.id, new.title);
    return null;
end $$;
create or replace trigger words_added after update of title on helpdesk.conversations
for each row when (new.title is distinct from old.title and new.title is not null)
execute function helpdesk.index_title();
