-- Texts that were left as they were when another language of their article changed.
create table helpdesk.outdated_texts (
    id text not null,
    language text not null,
    primary key (id, language),
    foreign key (id, language) references helpdesk.articles on delete cascade
);

-- A trigger, so that imports are noticed as well as edits in the console.
create function helpdesk.flag_outdated_texts() returns trigger language plpgsql as $$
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
create trigger flag_outdated_texts after update on helpdesk.articles
referencing old table as old_texts new table as new_texts
for each statement execute function helpdesk.flag_outdated_texts();

-- An upsert runs its insert triggers last, so this clears a translation added beside an edit.
create function helpdesk.clear_new_texts() returns trigger language plpgsql as $$
begin
    delete from helpdesk.outdated_texts where (id, language) in (select id, language from new_texts);
    return null;
end $$;
create trigger clear_new_texts after insert on helpdesk.articles referencing new table as new_texts
for each statement execute function helpdesk.clear_new_texts();

-- Changes whenever the article's text does, in any language and by any route.
create function helpdesk.fingerprint(_article_id text) returns text language sql stable as $$
    select md5(string_agg(language || md5(title) || md5(content), '' order by language collate "C"))
    from helpdesk.articles where id = _article_id
$$;

-- Answers that are served as they stand. Like an article's versions, they outlive its deletion.
create table helpdesk.wordings (
    id uuid primary key default gen_random_uuid(),
    article_id text not null,
    language text not null,
    content text not null,
    -- The text that it cites, and the part of it that is shown.
    source_language text not null,
    passage text not null,
    -- The article's when the wording was approved. While they differ, the wording is suspended.
    fingerprint text not null,
    approved_by uuid references helpdesk.members on delete set null,
    approved_at timestamptz not null
);
create index on helpdesk.wordings (article_id);

create table helpdesk.wording_questions (
    digest text not null,
    language text not null,
    wording_id uuid not null references helpdesk.wordings on delete cascade,
    text text not null,
    primary key (digest, language)
);
create index on helpdesk.wording_questions (wording_id);

-- {"content", "source"} for a question whose wording an admin has approved, or null.
create function helpdesk.approved_wording(_digest text, _language text, _audience text, _today date)
returns jsonb language plpgsql stable as $$
declare
    wording helpdesk.wordings;
begin
    select w.* into wording from helpdesk.wording_questions q join helpdesk.wordings w on w.id = q.wording_id
    where q.digest = _digest and q.language = _language;
    if not found or wording.fingerprint is distinct from helpdesk.fingerprint(wording.article_id) then
        return null;
    end if;
    return (
        select jsonb_build_object('content', wording.content, 'source', jsonb_build_object(
            'id', id, 'title', title, 'category', category, 'language', language, 'passage', wording.passage,
            'url', url, 'sample', sample, 'region', region, 'valid_from', valid_from, 'details', details
        ))
        from helpdesk.articles a
        where id = wording.article_id and language = wording.source_language
          and helpdesk.in_scope(a, _audience, _today)
    );
end $$;
