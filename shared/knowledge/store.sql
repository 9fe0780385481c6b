-- Who may read what. Regions order results but hide nothing, so they are no part of it.
create or replace function helpdesk.in_scope(article helpdesk.articles, audience text, today date) returns boolean
language sql immutable parallel safe as $$
    select article.active
        and (article.public or audience = 'members')
        and (article.valid_from is null or article.valid_from <= today)
        and (article.valid_until is null or today <= article.valid_until)
$$;

-- It runs before the statement, so writers queue on this one row and cannot deadlock on others.
create or replace function helpdesk.knowledge_changes() returns trigger language plpgsql as $$
begin
    update helpdesk.knowledge set version = version + 1;
    return null;
end $$;
create or replace trigger changes before insert or delete or truncate or update of
    id, language, title, content, category, tags, url, region, valid_from, valid_until, public, active, sample, details
    on helpdesk.articles execute function helpdesk.knowledge_changes();
create or replace trigger changes before insert or delete or update
    on helpdesk.passages execute function helpdesk.knowledge_changes();
create or replace trigger changes before update of model, embedding
    on helpdesk.vectors execute function helpdesk.knowledge_changes();

-- A trigger, so that imports are noticed as well as edits in the console.
create or replace function helpdesk.flag_outdated_texts() returns trigger language plpgsql as $$
begin
    with changed as (
        select id, language from new_texts n join old_texts o using (id, language)
        where (n.title, n.content) <> (o.title, o.content)
    ), caught_up as (
        delete from helpdesk.outdated_texts where (id, language) in (table changed) returning id, language
    )
    insert into helpdesk.outdated_texts
    select id, language from helpdesk.articles
    -- A text that only catches up puts no other behind.
    where id in (select id from (table changed except table caught_up) news)
      and (id, language) not in (table changed)
    on conflict do nothing;
    return null;
end $$;
create or replace trigger flag_outdated_texts after update on helpdesk.articles
referencing old table as old_texts new table as new_texts
for each statement execute function helpdesk.flag_outdated_texts();

-- An upsert runs its insert triggers last, so this clears a translation added beside an edit.
create or replace function helpdesk.clear_new_texts() returns trigger language plpgsql as $$
begin
    delete from helpdesk.outdated_texts where (id, language) in (select id, language from new_texts);
    return null;
end $$;
create or replace trigger clear_new_texts after insert on helpdesk.articles referencing new table as new_texts
for each statement execute function helpdesk.clear_new_texts();

create or replace function helpdesk.keep_phrasings() returns trigger language plpgsql as $$
begin
    insert into helpdesk.deleted_phrasings
    select old.id, coalesce(array_agg(text), '{}'),
        jsonb_build_object(old.language, coalesce(jsonb_strip_nulls(jsonb_object_agg(text, leads_to)), '{}'))
    from helpdesk.passages where (article_id, language, kind) = (old.id, old.language, 'phrasing')
    on conflict (article_id) do update
    set phrasings = excluded.phrasings, leads_to = deleted_phrasings.leads_to || excluded.leads_to;
    return old;
end $$;
create or replace trigger keep_phrasings before delete on helpdesk.articles
for each row execute function helpdesk.keep_phrasings();

-- Changes whenever the article's text does, in any language and by any route.
create or replace function helpdesk.fingerprint(_article_id text) returns text language sql stable as $$
    select md5(string_agg(language || md5(title) || md5(content), '' order by language collate "C"))
    from helpdesk.articles where id = _article_id
$$;
