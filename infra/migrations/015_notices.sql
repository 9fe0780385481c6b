-- The pictures that an article was read from. They outlive it, so that a deletion can be undone.
create table helpdesk.scans (
    digest text not null,  -- Of the file as it was sent.
    page integer not null,
    article_id text not null,
    jpeg bytea not null,
    primary key (digest, page)
);
create index on helpdesk.scans (article_id);

-- What an admin has looked at and found right. The key covers the figures, so a new one is listed again.
create table helpdesk.dismissed_findings (key text primary key);
