create extension if not exists vector;

create table helpdesk.articles (
    id text not null,
    language text not null,
    title text not null,
    content text not null,
    category text,
    tags text[] not null default '{}',
    url text,
    region text,
    valid_from date,
    valid_until date,
    public boolean not null default false,
    active boolean not null default true,
    sample boolean not null default false,
    details jsonb not null default '{}',
    origin text,  -- The file it was imported from.
    author uuid references helpdesk.members on delete set null on update cascade,
    updated_at timestamptz not null default now(),
    primary key (id, language)
);
create index on helpdesk.articles (author) where author is not null;

-- Who may read what. Regions order results but hide nothing, so they are no part of it.
create function helpdesk.in_scope(article helpdesk.articles, audience text, today date) returns boolean
language sql immutable parallel safe as $$
    select article.active
        and (article.public or audience = 'members')
        and (article.valid_from is null or article.valid_from <= today)
        and (article.valid_until is null or today <= article.valid_until)
$$;

-- Texts that were replaced or deleted. They outlive the article, so that a deletion can be undone.
create table helpdesk.article_versions (
    version bigint generated always as identity primary key,
    id text not null,
    language text not null,
    article jsonb not null,
    author uuid references helpdesk.members on delete set null on update cascade,
    updated_at timestamptz not null
);
create index on helpdesk.article_versions (id, version);
create index on helpdesk.article_versions (author) where author is not null;

-- What search matches: an article's title, the pieces of its text, and the phrasings linked to it.
create table helpdesk.passages (
    id bigint primary key,  -- A hash of what is embedded, so an unchanged passage keeps its vector.
    article_id text not null,
    language text not null,
    kind text not null check (kind in ('title', 'text', 'phrasing')),
    position integer not null,
    heading text not null,
    table_header text not null,
    text text not null,
    terms text[] collate "C" not null,
    foreign key (article_id, language) references helpdesk.articles on delete cascade
);
create index on helpdesk.passages (article_id, language, position);
-- Every look-up reads the whole pending list, so it is kept short.
create index on helpdesk.passages using gin (terms) with (gin_pending_list_limit = 128);

-- One row a passage, apart from its text so that reading either does not drag the other along.
create table helpdesk.vectors (
    passage_id bigint primary key references helpdesk.passages on delete cascade,
    model text not null default '',
    embedding halfvec(768),
    claimed_until timestamptz,  -- Somebody is embedding it, or the model refused it.
    check ((model = '') = (embedding is null))
);
alter table helpdesk.vectors alter embedding set storage plain;
create index on helpdesk.vectors (model);
create index vectors_nearest on helpdesk.vectors using hnsw (embedding halfvec_ip_ops);

-- How each embedding model scored a fixed set of questions and passages.
create table helpdesk.calibrations (
    model text primary key,
    unrelated real not null,
    related real not null check (related > unrelated),
    languages text[] not null  -- Those it understands.
);

create table helpdesk.knowledge (version bigint not null);
create unique index knowledge_has_one_row on helpdesk.knowledge ((true));
-- Starting from the clock keeps a rebuilt database from meeting its predecessor's cached answers.
insert into helpdesk.knowledge values (extract(epoch from clock_timestamp()) * 1000);

-- It runs before the statement, so writers queue on this one row and cannot deadlock on others.
create function helpdesk.knowledge_changes() returns trigger language plpgsql as $$
begin
    update helpdesk.knowledge set version = version + 1;
    return null;
end $$;

create trigger changes before insert or delete or truncate or update of
    id, language, title, content, category, tags, url, region, valid_from, valid_until, public, active, sample, details
    on helpdesk.articles execute function helpdesk.knowledge_changes();
create trigger changes before insert or delete or update
    on helpdesk.passages execute function helpdesk.knowledge_changes();
create trigger changes before update of model, embedding
    on helpdesk.vectors execute function helpdesk.knowledge_changes();

-- A row if the reader may see the passage and, when any regions are given, it is for one of them or for all.
create function helpdesk.readable_passage(passage bigint, audience text, today date, regions text[])
returns setof bigint language sql stable as $$
    select p.id from helpdesk.passages p join helpdesk.articles a on (a.id, a.language) = (p.article_id, p.language)
    where p.id = passage and helpdesk.in_scope(a, audience, today)
        and (regions = '{}' or a.region is null or a.region = any (regions))
$$;

-- From a knowledge base too large to keep in a process: the passages nearest to a question's vector and
-- those richest in its terms, with their articles' titles and, to make sections of, their neighbours.
-- A term with spaces needs all its words. `now` and `earlier` give each term's worth to the message and
-- to the turns before it.
create function helpdesk.likely_passages(
    question halfvec, model_name text, wanted text[], now float8[], earlier float8[],
    audience text, today date, regions text[], count integer
) returns table (
    id bigint, article_id text, language text, kind text, "position" integer, heading text, table_header text,
    text text, matchable boolean, cosine float8
)
-- The planner cannot see that each of these scans stops early, and would read whole tables instead.
language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_column
declare
    seeds bigint[];
begin
    with hits as (
        select found.id, sum(term.now) as now, sum(term.now + term.earlier / 2) as together
        from unnest(wanted, now, earlier) term (words, now, earlier), lateral (
            select p.id from helpdesk.passages p where p.terms @> string_to_array(term.words, ' ') limit 3000
        ) found
        group by found.id
    )
    select array_agg(best.id) into seeds from (
        (
            select id from (select id from hits order by hits.now desc, id offset 0) ranked
            where exists (select from helpdesk.readable_passage(id, audience, today, regions) offset 0)
            limit count * 2
        ) union (
            select id from (select id from hits order by together desc, id offset 0) ranked
            where exists (select from helpdesk.readable_passage(id, audience, today, regions) offset 0)
            limit count
        )
    ) best;

    if question is not null then
        -- Without this the index gives up after ef_search rows, however few of them pass the filter.
        perform set_config('hnsw.iterative_scan', 'relaxed_order', true);
        perform set_config('hnsw.ef_search', '200', true);
        seeds := seeds || array(
            select passage_id from (
                select passage_id, model from helpdesk.vectors where embedding is not null
                order by embedding <#> question offset 0
            ) nearest
            where model = model_name
                and exists (select from helpdesk.readable_passage(passage_id, audience, today, regions) offset 0)
            limit count * 2
        );
    end if;

    -- An unsure search still shows something.
    if coalesce(cardinality(seeds), 0) < count then
        seeds := seeds || array(
            select id from helpdesk.passages
            where exists (select from helpdesk.readable_passage(id, audience, today, regions) offset 0)
            order by id limit count
        );
    end if;

    return query
    select p.id, p.article_id, p.language, p.kind, p.position, p.heading, p.table_header, p.text, near.matchable,
        (
            select -(v.embedding <#> question) from helpdesk.vectors v
            where near.matchable and v.passage_id = p.id and v.model = model_name
        )
    from (
        select other.id, bool_or(other.id = seed.id or other.kind = 'title' or seed.position = 0) as matchable
        from helpdesk.passages seed, lateral (
            select id, kind from helpdesk.passages
            where (article_id, language) = (seed.article_id, seed.language)
                and position = any (array[0, seed.position - 1, seed.position, seed.position + 1])
                and (kind <> 'phrasing' or id = seed.id)
            offset 0
        ) other
        where seed.id = any (seeds) group by other.id
    ) near join helpdesk.passages p using (id);
end $$;
