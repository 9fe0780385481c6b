-- Who may read what. Regions order results but hide nothing, so they are no part of it.
create or replace function helpdesk.in_scope(article helpdesk.articles, audience text, today date) returns boolean
language sql immutable parallel safe as $$
    select article.active and cardinality(article.stale_figures) = 0
        and (article.public or audience = 'members')
        and (article.valid_from is null or article.valid_from <= today)
        and (article.valid_until is null or today <= article.valid_until)
$$;

-- Bumps the knowledge version. It runs before the statement, so writers queue on this row and cannot deadlock.
create or replace function helpdesk.knowledge_changes() returns trigger language plpgsql as $$
begin
    update helpdesk.knowledge set version = version + 1;
    return null;
end $$;
create or replace trigger changes before insert or delete or truncate or update of
    id, language, title, content, category, tags, url, region, valid_from, valid_until, public, active, sample, details,
    stale_figures
    on helpdesk.articles execute function helpdesk.knowledge_changes();
create or replace trigger changes before insert or delete or update of
    article_id, position, table_header, text, terms, leads_to, questions
    on helpdesk.passages execute function helpdesk.knowledge_changes();
create or replace trigger changes before update of model, embedding
    on helpdesk.vectors execute function helpdesk.knowledge_changes();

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
