alter table helpdesk.articles
    -- The fields that were last set by hand, and not by an import.
    add column edited text[] not null default '{}',
    -- Its figures, as written, that a newer translation no longer gives. With any, it is not served.
    add column stale_figures text[] not null default '{}';

-- Texts that were deleted together have the same number. Until now, that was only told by who wrote the rows.
alter table helpdesk.article_versions add column removal bigint;
update helpdesk.article_versions set removal = xmin::text::bigint;
alter table helpdesk.article_versions alter removal set default txid_current();

-- What each source last said of a text. It outlives the article, so that an import does not undo a deletion.
create table helpdesk.imports (
    id text not null,
    language text not null,
    origin text not null,  -- A file's path or name, or a page's address. Empty for JSON sent to the API.
    said jsonb,  -- The fields that it gave. Null if that was before this table was made.
    -- The article is another source's: this one only repeated it, or an admin turned its document down.
    apart boolean not null default false,
    imported_at timestamptz not null,
    primary key (id, language, origin)
);
create index on helpdesk.imports (origin);

-- What a source now says, where storing it would undo somebody's work. It waits for an admin to choose.
create table helpdesk.import_conflicts (
    conflict bigint generated always as identity primary key,
    id text not null,
    language text not null,
    origin text not null,
    said jsonb,  -- Null if it no longer gives the text.
    phrasings jsonb,
    other_document boolean not null,  -- It may be another document that has the same name.
    found_at timestamptz not null,
    unique (id, language, origin)
);

insert into helpdesk.imports (id, language, origin, imported_at)
select id, language, origin, updated_at from helpdesk.articles where origin is not null;

-- Nothing tells an admin's edit from their upload, so any change that an admin made counts as an edit.
update helpdesk.articles a
set edited = '{title,content,category,tags,url,region,valid_from,valid_until,public,active,sample,details}'
where author is not null
    and exists (select from helpdesk.article_versions v where (v.id, v.language) = (a.id, a.language));

-- A text that is already flagged: the numbers in it that another language once had and has no more.
with numbered as (
    select id, language, current, replace(found[1], ',', '') as number from (
        select id, language, true as current, title || ' ' || content as text from helpdesk.articles
        union all
        select id, language, false, concat(article ->> 'title', ' ', article ->> 'content')
        from helpdesk.article_versions
    ) texts, regexp_matches(regexp_replace(text, '^\s*\d+[.)] ', '', 'gn'), '\d+(?:,\d+)*', 'g') found
    where id in (select id from helpdesk.outdated_texts)
), dropped as (
    select id, number from numbered join helpdesk.articles using (id, language)
    where (id, language) not in (select id, language from helpdesk.outdated_texts)
    group by id, language, number having not bool_or(current)
)
update helpdesk.articles a set stale_figures = array(
    select distinct number from numbered n join dropped using (id, number)
    where (n.id, n.language) = (a.id, a.language) and current
)
where (id, language) in (select id, language from helpdesk.outdated_texts);

-- The store now flags texts as it saves them, since only it can read their figures.
drop function helpdesk.flag_outdated_texts, helpdesk.clear_new_texts cascade;
