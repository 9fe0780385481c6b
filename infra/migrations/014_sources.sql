-- Websites, shared documents and calendar feeds that are read on a schedule.
create table helpdesk.sources (
    id bigint generated always as identity primary key,
    url text not null unique,
    kind text not null,
    public boolean not null,
    exclude text[] not null,
    schedule text not null,
    trusted boolean not null,  -- The operator named it, so its own host may have a private address.
    due_at timestamptz,  -- When the next sync starts, or the one under way goes on.
    paused_until timestamptz,  -- The site asked to be left alone until then.
    progress jsonb,  -- Of the sync under way.
    claim uuid,  -- Only the process that holds it may write.
    claimed_until timestamptz,
    result jsonb  -- Of the last sync that ended.
);

-- Every address that a sync has found, with what it gave when it could last be read.
create table helpdesk.source_pages (
    source bigint not null references helpdesk.sources on delete cascade,
    url text not null,
    sitemap boolean not null,
    hops integer not null,  -- How many links that may be endless led here.
    state text not null,
    note text,
    tries integer not null,
    etag text,
    modified text,
    digest text,
    good_on date,  -- What a calendar gives depends on the day.
    links text[] not null,
    same_as text,  -- Where it redirects, or the address that it calls its own.
    texts jsonb,
    primary key (source, url)
);

-- The articles that a source has saved, with a digest of what it said.
create table helpdesk.source_articles (
    source bigint not null references helpdesk.sources on delete cascade,
    id text not null,
    language text not null,
    url text not null,
    digest text not null,
    primary key (source, id, language)
);
