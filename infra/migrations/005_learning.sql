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

-- What led to an article when it was last deleted, for when it is restored.
create table helpdesk.deleted_phrasings (
    article_id text primary key,
    phrasings text[] not null
);

create function helpdesk.keep_phrasings() returns trigger language plpgsql as $$
begin
    insert into helpdesk.deleted_phrasings
    values (old.id, array(select distinct text from helpdesk.passages where article_id = old.id and kind = 'phrasing'))
    on conflict (article_id) do update set phrasings = excluded.phrasings;
    return old;
end $$;
create trigger keep_phrasings before delete on helpdesk.articles
for each row execute function helpdesk.keep_phrasings();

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

-- A question that was not covered, was answered badly, or needed a person. Those with one `gap_id` ask
-- the same thing. A gap has no row of its own, so nothing of it is left when its questions are deleted.
create table helpdesk.gap_questions (
    question_id uuid primary key references helpdesk.messages on delete cascade,
    member_id uuid not null references helpdesk.members on delete cascade,
    asked_at timestamptz not null,
    reason text not null check (reason in ('not_covered', 'thumbs_down', 'staff')),
    on_topic boolean not null default true,
    digest text not null,
    terms text[] not null default '{}',
    -- Null until it has been grouped.
    gap_id uuid,
    state text not null default 'open' check (state in ('open', 'answered', 'ignored')),
    article_id text check ((article_id is not null) = (state = 'answered')),
    answered_at timestamptz,
    -- The member has seen that there is now an answer.
    seen boolean not null default false
);
create index on helpdesk.gap_questions (gap_id);
create index on helpdesk.gap_questions (digest);
create index on helpdesk.gap_questions (member_id);
create index replies_without_answer on helpdesk.messages (question_id)
where not answered and classification is distinct from 'urgent';
create index thumbs_down on helpdesk.feedback (message_id) where not helpful;

-- One for each way of asking. The embedding is null if the model refused the question.
create table helpdesk.gap_vectors (
    question_id uuid primary key references helpdesk.gap_questions on delete cascade,
    model text not null,
    embedding halfvec(768)
);

create table helpdesk.question_scales (
    model text primary key,
    unrelated float8 not null,
    different float8 not null,
    same float8 not null check (same > different)
);

-- The dashboard's counts for each finished day. They name nobody, and outlive the conversations.
create table helpdesk.day_counts (
    day date primary key,
    counts jsonb not null
);
