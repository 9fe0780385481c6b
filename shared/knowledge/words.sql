-- What staff typed in a search box, as one query for each word. A word of two letters or more may be unfinished.
create or replace function helpdesk.word_queries(_typed text) returns text[] language sql immutable as $$
    select array(
        select '''' || word || '''' || case when length(word) > 1 then ':*' else '' end
        from unnest(helpdesk.plain_words(_typed)) word)
$$;

create or replace function helpdesk.index_article() returns trigger language plpgsql as $$
begin
    if (new.id, new.title, new.tags, new.content) is distinct from (old.id, old.title, old.tags, old.content) then
        delete from helpdesk.article_words where (article_id, language) = (new.id, new.language);
        insert into helpdesk.article_words
        select new.id, new.language, array_to_tsvector(array_agg(word))
        from unnest(helpdesk.plain_words(concat_ws(' ', new.id, new.title, array_to_string(new.tags, ' '), new.content)))
            with ordinality as each (word, place)
        group by place / 4000;
    end if;
    return null;
end $$;
create or replace trigger index_article after insert or update of id, title, tags, content on helpdesk.articles
for each row execute function helpdesk.index_article();
